//! A tree as Markdown, or as plain text with the same lines.

use tabroost_base::text::{collapse, visible};
use tabroost_page::snapshot::marks::{push_struck, with_strokes};

use super::grid;
use super::grid::Grid;
use super::tree::{BLOCK, CODE, Node, PREFORMATTED, STRUCK};

/// Noncharacters that stand for the spaces and tabs of an indentation, while other white space is collapsed.
const INDENT: [char; 2] = ['\u{fdd2}', '\u{fdd3}'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Text,
    Markdown,
    WithImages,
}

pub fn render(node: Node, style: Style) -> String {
    Writer::new(style, true).all(node)
}

/// Plain text for a program to read, in which a stroke leaves no mark.
pub fn as_value(node: Node) -> String {
    Writer::new(Style::Text, false).all(node)
}

struct Writer<'a> {
    style: Style,
    shows_strokes: bool,
    blocks: Vec<String>,
    line: String,
    /// The address of a link around blocks, which the first of them gets.
    link: Option<&'a str>,
}

fn address(url: &str) -> String {
    url.replace('(', "%28").replace(')', "%29").replace(' ', "%20")
}

fn as_indent(c: char) -> Option<char> {
    matches!(c, ' ' | '\u{a0}' | '\t').then(|| INDENT[usize::from(c == '\t')])
}

/// A run of backticks that `code` cannot end.
fn fence(code: &str, least: usize) -> String {
    "`".repeat(code.split(|c| c != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

impl<'a> Writer<'a> {
    fn new(style: Style, shows_strokes: bool) -> Self {
        Self { style, shows_strokes, blocks: Vec::new(), line: String::new(), link: None }
    }

    fn all(mut self, node: Node<'a>) -> String {
        self.node(node);
        self.finish().join("\n\n").replace(INDENT[0], " ").replace(INDENT[1], "\t")
    }

    fn finish(mut self) -> Vec<String> {
        self.flush();
        self.blocks
    }

    fn inner(&self, node: Node<'a>) -> Vec<String> {
        let mut writer = Self::new(self.style, self.shows_strokes);
        node.children().for_each(|child| writer.node(child));
        writer.finish()
    }

    fn flush(&mut self) {
        let lines = self.line.split('\n').map(collapse).filter(|line| !line.trim_matches(INDENT).is_empty());
        let lines: Vec<_> = lines.map(|line| with_strokes(&line)).collect();
        self.line.clear();
        if !lines.is_empty() {
            let text = self.linked(lines.join("\n"));
            let is_false_heading = self.style != Style::Text && text.starts_with("# ");
            self.blocks.push(if is_false_heading { format!("\\{text}") } else { text });
        }
    }

    fn linked(&mut self, text: String) -> String {
        self.link.take().map(|url| format!("[{text}]({})", address(url))).unwrap_or(text)
    }

    fn block(&mut self, text: String) {
        self.flush();
        if !text.trim().is_empty() {
            self.blocks.push(text);
        }
    }

    fn node(&mut self, node: Node<'a>) {
        let marks = self.style != Style::Text;
        if let Some(level) = node.heading_level().filter(|_| marks) {
            self.flush();
            let text = collapse(&self.inner(node).join(" "));
            if !text.is_empty() {
                let text = self.linked(text);
                self.block(format!("{} {text}", "#".repeat(level)));
            }
            return;
        }
        match node.tag() {
            "" => self.text(node),
            "br" => self.line.push('\n'),
            "hr" if marks => self.block("* * *".to_owned()),
            "pre" => self.code(node),
            "ul" | "ol" | "menu" => self.list(node),
            "blockquote" if marks => {
                let quote = self.inner(node).join("\n\n");
                let lines: Vec<_> = quote.lines().map(|line| format!("> {line}").trim_end().to_owned()).collect();
                self.block(lines.join("\n"));
            }
            "img" => {
                if let Some(source) = node.source().filter(|_| self.style == Style::WithImages) {
                    self.line += &format!("![{}]({})", collapse(node.get("alt")), address(source));
                }
            }
            "code" | "kbd" | "samp" if marks && node.has(BLOCK) && node.has(PREFORMATTED) => self.code(node),
            "code" | "kbd" | "samp" if marks && !node.text().is_empty() => {
                let (code, ticks) = (node.text(), fence(&node.text(), 1));
                let gap = if ticks.len() > 1 { " " } else { "" };
                let is_code = node.subtree().any(|inner| inner.has(CODE));
                let indent = if is_code { self.indentation(&node.raw_text()) } else { String::new() };
                self.push(&format!("{ticks}{gap}{indent}{code}{gap}{ticks}"), node);
            }
            _ if grid::is_table(node) => self.table(node),
            _ => self.container(node),
        }
    }

    fn text(&mut self, node: Node) {
        let keeps_lines = node.parent().is_some_and(|parent| parent.has(PREFORMATTED));
        let is_code = node.parent().is_some_and(|parent| parent.has(CODE));
        let (mut text, mut indents) = (String::new(), is_code && self.is_at_line_start());
        let mut chars = node.record().name.chars().peekable();
        while let Some(c) = chars.next() {
            if let Some(indent) = as_indent(c).filter(|_| indents) {
                text.push(indent);
                continue;
            }
            indents = is_code && keeps_lines && c == '\n';
            // Text must not pass for a link or for emphasis.
            let is_markup = matches!(c, '*' | '`') || (c == ']' && chars.peek() == Some(&'('));
            if is_markup && self.style != Style::Text {
                text.push('\\');
            }
            text.push(if c == '\n' && !keeps_lines { ' ' } else { c });
        }
        self.push(&text, node.parent().unwrap_or(node));
    }

    fn push(&mut self, text: &str, holder: Node) {
        // A page may show a deletion by a colour alone.
        let is_deleted = || [holder].into_iter().chain(holder.ancestors()).any(|at| matches!(at.tag(), "s" | "del"));
        if self.shows_strokes && (holder.has(STRUCK) || is_deleted()) {
            push_struck(&mut self.line, text);
        } else {
            self.line.push_str(text);
        }
    }

    /// Or just past the sign of a diff.
    fn is_at_line_start(&self) -> bool {
        self.line.chars().rev().take_while(|c| *c != '\n').all(|c| matches!(c, ' ' | '+' | '-') || INDENT.contains(&c))
    }

    fn indentation(&self, code: &str) -> String {
        if self.is_at_line_start() { code.chars().map_while(as_indent).collect() } else { String::new() }
    }

    fn container(&mut self, node: Node<'a>) {
        if node.has(BLOCK) {
            self.flush();
        }
        let marks = match (node.href(), node.tag()) {
            _ if self.style == Style::Text => None,
            (Some(url), _) => Some(("[", format!("]({})", address(url)))),
            (_, "b" | "strong") => Some(("**", "**".to_owned())),
            (_, "i" | "em") => Some(("*", "*".to_owned())),
            _ => None,
        };
        let is_inline = marks.is_some() && !node.subtree().skip(1).any(|inner| inner.has(BLOCK));
        let is_link_around_blocks = marks.is_some() && !is_inline && node.href().is_some();
        if is_link_around_blocks {
            self.flush();
            self.link = node.href();
        }
        let (start, blocks) = (self.line.len(), self.blocks.len());
        node.children().for_each(|child| self.node(child));
        if let Some((open, close)) = marks.filter(|_| is_inline && blocks == self.blocks.len())
            && let Some(inner) = self.line.get(start..).map(str::to_owned)
            && !inner.trim().is_empty()
        {
            let space = |is_there: bool| if is_there { " " } else { "" };
            let (before, after) = (inner.starts_with(char::is_whitespace), inner.ends_with(char::is_whitespace));
            self.line.replace_range(start.., &[space(before), open, inner.trim(), &close, space(after)].concat());
        }
        if node.has(BLOCK) || is_link_around_blocks {
            self.flush();
            self.link.take_if(|_| is_link_around_blocks);
        }
    }

    fn code(&mut self, node: Node) {
        let code = visible(&node.raw_text());
        let code = code.trim_matches('\n').trim_end();
        if self.style == Style::Text || code.is_empty() {
            return self.block(code.to_owned());
        }
        let classes = node.subtree().take(3).chain(node.parent()).flat_map(|it| it.get("class").split_whitespace());
        let mut languages = classes.filter_map(|class| class.strip_prefix("language-").or(class.strip_prefix("lang-")));
        let ticks = fence(code, 3);
        self.block(format!("{ticks}{}\n{code}\n{ticks}", languages.next().unwrap_or_default()));
    }

    fn list(&mut self, node: Node<'a>) {
        let (mut number, mut items) = (node.number("start").unwrap_or(1), Vec::new());
        for child in node.children() {
            let mut writer = Self::new(self.style, self.shows_strokes);
            writer.node(child);
            let text = writer.finish().join("\n");
            let marker = match (child.tag(), node.tag()) {
                ("li", "ol") => format!("{number}. "),
                ("ul" | "ol", _) => "  ".to_owned(),
                _ => "- ".to_owned(),
            };
            number = number.saturating_add(usize::from(child.tag() == "li"));
            if !text.is_empty() {
                items.push(format!("{marker}{}", text.replace('\n', &format!("\n{}", " ".repeat(marker.len())))));
            }
        }
        self.block(items.join("\n"));
    }

    fn table(&mut self, node: Node<'a>) {
        let grid = Grid::of(node);
        if grid.is_cut || !grid::holds_data(node, &grid) {
            return self.container(node);
        }
        node.children().filter(|child| child.tag() == "caption").for_each(|caption| self.node(caption));
        let is_plain = self.style == Style::Text;
        let line = |cells: Vec<String>| {
            let escaped = || cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>();
            if is_plain { cells.join("\t") } else { format!("| {} |", escaped().join(" | ")) }
        };
        let mut lines = Vec::new();
        if !is_plain || !grid.head.is_empty() {
            lines.push(line(grid.headers()));
        }
        if !is_plain {
            lines.push(line(vec!["---".to_owned(); grid.width]));
        }
        for row in grid.body.iter().chain(&grid.foot) {
            let text = |(column, cell): (usize, &Option<Node<'a>>)| {
                let is_new = |cell: &Node| column == 0 || row.cells[column - 1].is_none_or(|left| left.at != cell.at);
                // What is in a cell stays on its line, and a table in there is only its text.
                let show = |cell: Node<'a>| match cell.subtree().any(grid::is_table) {
                    true => cell.text(),
                    false => collapse(&self.inner(cell).join(" ")),
                };
                cell.filter(is_new).map(show).unwrap_or_default()
            };
            lines.push(line(row.cells.iter().enumerate().map(text).collect()));
        }
        self.block(lines.join("\n"));
    }
}
