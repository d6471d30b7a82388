//! robots.txt and sitemaps.

pub mod fetch;
pub mod robots;
pub mod sitemap;
