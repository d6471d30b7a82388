//! The crawler that runs in the browser.

choices! {
    UrlStatus {
        Queued = "queued", Downloading = "downloading", Parsing = "parsing", Localizing = "localizing",
        Completed = "completed", Failed = "failed", Cancelled = "cancelled", Skipped = "skipped",
    }
    SiteFormat { Markdown = "markdown", Jsonl = "jsonl" }
}

fields! {
    /// How far a crawl goes, and how fast.
    Reach {
        /// The most pages to load.
        max_pages: usize [1..=10_000] = 100,
        /// The most links between the start and a page.
        max_depth: Option<u32> [0..=10_000],
        /// Follow only addresses that hold one of these texts, or match one as a pattern with *.
        include: Option<Vec<String>> [0..=100],
        /// Follow no address that holds or matches one of these.
        exclude: Option<Vec<String>> [0..=100],
        /// The pause between pages. A longer Crawl-delay in robots.txt wins.
        delay_ms: u32 [0..=600_000] = 250,
    }

    /// One of the stored crawls.
    Which {
        /// The crawl, instead of the latest.
        crawl_id: Option<String> [1..=100],
    }

    /// A stretch of a list of addresses.
    Stretch {
        /// The most to return.
        limit: usize [1..=10_000] = 100,
        /// How many to pass over first.
        offset: usize [0..=1_000_000] = 0,
    }
}

family! {
    "crawl";

    /// Crawl a whole site in the background with the user's logins. It stays on the origin and obeys robots.txt.
    "start_crawl" => StartCrawl with reach: Reach {
        /// Where to start.
        url: String [1..=8192],
    }
    scope: Browser, effect: Write, example: {"url": "https://example.com/docs/", "maxPages": 50, "include": ["/docs/*"]};

    /// As start_crawl, by default from the current tab's page.
    "extract_site" => ExtractSite with reach: Reach {
        /// Where to start.
        url: Option<String> [1..=8192],
    }
    scope: Browser, effect: Write, example: {};

    /// Get a crawl's progress: its state (running, paused, completed or stopped) and counts.
    "get_crawl_status" => GetCrawlStatus with which: Which {
        /// The seq of an earlier status, to learn whether it has changed.
        since: Option<f64>,
    }
    scope: Browser, effect: Read, example: {};

    /// List the addresses that a crawl has met, with their status and title.
    "get_crawled_urls" => GetCrawledUrls with which: Which, stretch: Stretch {
        /// Only these. Without it, all but the skipped ones.
        status: Option<UrlStatus>,
        /// Only those whose content type holds this.
        r#type: Option<String> [1..=50],
    }
    scope: Browser, effect: Read, example: {"status": "completed"};

    /// List a crawl's broken links and other failed pages, with the reason and the page that links to each.
    "get_failed_urls" => GetFailedUrls with which: Which, stretch: Stretch {}
    scope: Browser, effect: Read, example: {};

    /// Show the crawled pages as a tree of their paths.
    "get_site_tree" => GetSiteTree with which: Which {}
    scope: Browser, effect: Read, example: {};

    /// Pause a crawl.
    "pause_crawl" => PauseCrawl with which: Which {}
    scope: Browser, effect: Configure, example: {};

    /// Go on with a paused crawl.
    "resume_crawl" => ResumeCrawl with which: Which {}
    scope: Browser, effect: Write, example: {};

    /// End a crawl, and keep the pages that it has read.
    "stop_crawl" => StopCrawl with which: Which {}
    scope: Browser, effect: Configure, example: {};

    /// Have a crawl load some addresses again.
    "recrawl_urls" => RecrawlUrls with which: Which {
        /// Addresses or paths on the crawl's origin.
        urls: Vec<String> [1..=1000],
    }
    scope: Browser, effect: Write, example: {"urls": ["https://example.com/docs/news"]};

    /// Write the crawled pages to Markdown files, or to one JSONL file.
    "export_site" => ExportSite with which: Which {
        /// A file for each page, or a line for each.
        format: SiteFormat = "markdown",
        /// The name of the folder or file, in the artifact folder.
        filename: Option<String> [1..=120],
    }
    scope: Browser, effect: Configure, timeout_ms: 120_000, example: {"format": "jsonl"};

    /// List the stored crawls, the latest first.
    "list_crawls" => ListCrawls {}
    scope: Browser, effect: Read, example: {};

    /// Delete a stored crawl with its pages.
    "delete_crawl" => DeleteCrawl {
        /// The crawl.
        crawl_id: String [1..=100],
    }
    scope: Browser, effect: Write, example: {"crawlId": "crawl-5f0c9a1e"};

    /// Load an address, and store a summary of its capture for get_enrichment.
    "enrich_url" => EnrichUrl {
        /// The page.
        url: String [1..=8192],
        /// How long to wait after it has settled.
        wait_ms: u32 [0..=5000] = 0,
    }
    scope: TabOrNew, effect: Write, timeout_ms: 90_000, example: {"url": "https://example.com/"};

    /// Read what enrich_url stored, for one address or all.
    "get_enrichment" => GetEnrichment {
        /// The page.
        url: Option<String> [1..=8192],
    }
    scope: Browser, effect: Read, example: {};
}
