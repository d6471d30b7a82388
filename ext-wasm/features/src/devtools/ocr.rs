//! Lines of text from tesseract's table of words.

use serde_json::{Value, json};

use super::rounded;

const LISTED: usize = 20;

struct Line<'a> {
    /// Its block, paragraph and line.
    place: [f64; 3],
    words: Vec<&'a str>,
    confidences: f64,
    /// Left, top, right and bottom.
    edges: [f64; 4],
}

impl Line<'_> {
    fn confidence(&self) -> f64 {
        self.confidences / self.words.len() as f64
    }
}

/// `scale` is the picture's pixels per CSS pixel. Confidence runs from 0 to 1.
pub fn read(tsv: &str, scale: f64) -> Value {
    let mut lines = Vec::<Line>::new();
    for row in tsv.lines() {
        let Some((figures, word)) = row.rsplit_once('\t').filter(|(_, word)| !word.trim().is_empty()) else { continue };
        let figures: Vec<f64> = figures.split('\t').filter_map(|figure| figure.parse().ok()).collect();
        let [_, _, block, paragraph, line, _, left, top, width, height, confidence] = figures[..] else { continue };
        let (place, edges) = ([block, paragraph, line], [left, top, left + width, top + height]);
        let mut line = lines.pop_if(|line| line.place == place).unwrap_or(Line {
            place,
            words: Vec::new(),
            confidences: 0.0,
            edges,
        });
        line.words.push(word.trim());
        line.confidences += confidence.max(0.0) / 100.0;
        line.edges =
            std::array::from_fn(
                |at| if at < 2 { edges[at].min(line.edges[at]) } else { edges[at].max(line.edges[at]) },
            );
        lines.push(line);
    }
    let text = lines.iter().map(|line| line.words.join(" ")).collect::<Vec<_>>().join("\n");
    let mean =
        (!lines.is_empty()).then(|| rounded(lines.iter().map(Line::confidence).sum::<f64>() / lines.len() as f64, 3));
    lines.sort_by(|a, b| b.confidence().total_cmp(&a.confidence()));
    let region = |line: &Line| {
        let [left, top, right, bottom] = line.edges;
        let [x, y, width, height] = [left, top, right - left, bottom - top].map(|length| rounded(length / scale, 0));
        let bounds = json!({ "x": x, "y": y, "width": width, "height": height });
        json!({ "text": line.words.join(" "), "confidence": rounded(line.confidence(), 3), "bounds": bounds })
    };
    let regions: Value = lines.iter().take(LISTED).map(region).collect();
    let mut result = json!({ "text": text, "confidence": mean, "regionCount": lines.len(), "regions": regions });
    if lines.len() > LISTED {
        result["regionsLimited"] = true.into();
    }
    result
}
