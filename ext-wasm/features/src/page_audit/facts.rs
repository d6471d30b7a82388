//! What `page/audit` collects. Long lists are cut, so each has its total beside it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabroost_page::page_functions;
use tabroost_page::scripts::JsonText;

page_functions! {
    Isolated("audit");
    "meta" => pub ReadMeta {} -> JsonText<MetaFacts>;
    "seo" => pub ReadSeo {} -> JsonText<SeoFacts>;
    "accessibility" => pub ReadAccessibility {} -> JsonText<Value>;
    /// Of `source`, and of the live document.
    "bothVersions" => pub BothVersions { source: String } -> JsonText<(VersionFacts, VersionFacts)>;
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct HeadFacts {
    pub url: String,
    pub title: String,
    /// Each tag's name in lower case, and its content.
    pub metas: Vec<(String, String)>,
    pub canonical: Option<String>,
    /// Null for a block that is too large.
    pub json_ld: Vec<Option<String>>,
    pub heading_count: usize,
    pub headings: Vec<Heading>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Heading {
    pub level: u32,
    pub text: String,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct MetaFacts {
    #[serde(flatten)]
    pub head: HeadFacts,
    pub nav: Value,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct VersionFacts {
    #[serde(flatten)]
    pub head: HeadFacts,
    pub link_count: usize,
    pub text_length: usize,
    pub html: String,
    /// Of all the HTML.
    pub size: usize,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct SeoFacts {
    #[serde(flatten)]
    pub head: HeadFacts,
    pub link_count: usize,
    pub links: Vec<SeoLink>,
    pub image_count: usize,
    pub images: Vec<SeoImage>,
    pub hreflang_tags: Value,
    pub microdata_count: usize,
    pub rdfa_count: usize,
    pub word_count: usize,
    pub text_length: usize,
    pub html_length: usize,
    pub doctype: Option<String>,
    pub lang: Option<String>,
    pub charset: String,
    pub has_favicon: bool,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[serde(rename_all = "camelCase")]
pub struct SeoLink {
    pub href: Option<String>,
    /// The start of its `href` attribute.
    pub written: Option<String>,
    pub text: String,
    pub rel: String,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct SeoImage {
    pub src: Option<String>,
    pub alt: Option<String>,
    pub is_lazy: bool,
    pub has_dimensions: bool,
}

impl HeadFacts {
    /// The content of the first meta tag of this name.
    pub(crate) fn meta_tag(&self, name: &str) -> Option<&str> {
        let (_, content) = self.metas.iter().find(|(own, _)| own == name)?;
        Some(content.as_str()).filter(|content| !content.is_empty())
    }

    /// The JSON-LD blocks that can be read, and what is wrong with each of the others.
    pub(crate) fn structured_data(&self) -> (Vec<Value>, Vec<String>) {
        let (mut blocks, mut faults) = (Vec::new(), Vec::new());
        for (number, text) in (1..).zip(&self.json_ld) {
            match text.as_deref().map(serde_json::from_str) {
                Some(Ok(block)) => blocks.push(block),
                Some(Err(error)) => faults.push(format!("JSON-LD block {number} is not JSON: {error}.")),
                None => faults.push(format!("JSON-LD block {number} is too large to read.")),
            }
        }
        faults.truncate(20);
        (blocks, faults)
    }
}
