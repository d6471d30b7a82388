use std::collections::HashSet;

use serde_json::json;
use tabroost_features::crawl::address::posts_write;
use tabroost_features::crawl::frontier::{Frontier, UrlStatus};
use tabroost_features::crawl::judge::{Judge, Link};
use tabroost_features::crawl::{export, retry_after};
use tabroost_features::site::robots::{Group, Robots};
use tabroost_features::site::sitemap;
use tabroost_protocol::args::Arg;
use tabroost_protocol::script::crawlio::{Request, endpoints};
use tabroost_protocol::search::search;
use url::Url;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random::{below, seeded, text};

fn url(path: &str) -> Url {
    Url::parse("https://site.test").unwrap().join(path).unwrap()
}

#[wasm_bindgen_test(unsupported = test)]
fn robots_rules_follow_the_rfc() {
    let robots = Robots::parse(
        "\u{feff}Disallow: /early\r\nUser-agent: *\rDisallow: /\nUSER-AGENT: a\nSitemap: s\n\nuser-agent: Bot/2 # us\n\
         Disallow: /x\nAllow: /x/y\nDisallow: /*.gif$\nAllow: /tie\nDisallow: /tie\nUser-agent: bot\nDisallow: /ツ\n\
         Disallow: /%62az\nDisallow: /a%2Fb\nDisallow: /s%2A\nUser-agent: free\nDisallow:",
    );
    let allows = |agent, path| robots.group_for(agent).allows(&url(path));
    for path in ["/early", "/x/y/z", "/a.gif?b", "/tie", "/a/b", "/X", "/sz"] {
        assert!(allows("BOT", path), "{path}");
    }
    for path in ["/x", "/xz", "/d/a.gif", "/%e3%83%84", "/baz", "/a%2fb", "/s*"] {
        assert!(!allows("BOT", path), "{path}");
    }
    assert_eq!(
        [allows("a", "/x"), allows("botnet", "/y"), allows("other", "/robots.txt"), allows("free", "/x")],
        [false, false, true, true]
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn a_damaged_sitemap_gives_the_entries_that_are_whole() {
    let xml = "<?xml version=\"1.0\"?><!-- <loc>http://no</loc> --><urlset xmlns=\"x\"><url><loc> http://s/?a=1&amp;b=&#x32; </loc>\
        <image:loc>http://s/i</image:loc></url><url><loc><![CDATA[http://s/?c&amp;]]></loc></url></urlset>";
    let whole = sitemap::parse(xml).unwrap();
    assert_eq!(
        (&whole.urls, &whole.fault),
        (&["http://s/?a=1&b=2", "http://s/?c&amp;"].map(String::from).to_vec(), &None)
    );
    for (seed, mut rng) in seeded(200) {
        let part = sitemap::parse(&xml[..below(&mut rng, xml.len())]);
        assert!(part.is_none_or(|part| part.fault.is_some() && whole.urls.starts_with(&part.urls)), "{seed}");
        let noise = text(&mut rng, 30);
        assert!(sitemap::parse(&format!("<urlset><loc>{noise}")).unwrap().urls.is_empty(), "{seed}");
        assert!(Robots::parse(&format!("User-agent: *\nAllow: /%{noise}")).group_for("a").allows(&url("/a")), "{seed}");
    }
    assert_eq!(sitemap::parse("http://s/a\nhttp://s/b\n").unwrap().urls.len(), 2);
    let careless = sitemap::parse(
        "<urlset><url><loc>http://s/?a=1&b=2;c&d</loc><url><loc>http://s/b</url><loc>http://s/c</loc></urlset>",
    )
    .unwrap();
    assert_eq!(careless.urls, ["http://s/?a=1&b=2;c&d", "http://s/c"]);
    assert_eq!(careless.fault.unwrap(), "is malformed in 1 place");
    assert_eq!(sitemap::parse("<!doctype html><html>"), None);
}

/// The addresses that are passed over, of links on the page at `/list`.
fn doubted(links: &[(&str, &str)]) -> Vec<String> {
    let made: Vec<_> = links.iter().map(|(_, label)| Link { label: (*label).into(), ..Link::default() }).collect();
    let (page, all): (_, Vec<_>) = (url("/list"), made.iter().zip(links.iter().map(|(path, _)| url(path))).collect());
    let judge = Judge::new(&page, &all);
    let judged = all.iter().zip(links).filter(|((link, url), _)| judge.doubt(link, url).is_some());
    judged.map(|(_, (path, _))| (*path).to_owned()).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn links_that_may_act_are_passed_over() {
    for link in [
        ("/users/sign_out", ""),
        ("/logOut.php", ""),
        ("/a?action=delete&id=1", ""),
        ("/a?_wpnonce=1", ""),
        ("/#/logout", ""),
        ("/a", "Log off"),
        ("/a", "Delete this and all other drafts"),
        ("/wyloguj", "x"),
        ("/a", "Çıkış yap"),
        ("/a", "Выйти"),
        ("/a", "ログアウトする"),
        ("/mail/mark-all-read", "x"),
        ("/a", "Alle als gelesen markieren"),
        ("/teams/2/leave", "Get me out of this team now"),
        ("/archive/17", "x"),
        ("/archive.php?id=17", "x"),
        ("/doku.php?id=start&do=frob", "x"),
        ("/a?t=5f0c9a1e77d2", "x"),
        ("/a?back=%2Flist", "x"),
        ("/list?lang=de", "Deutsch"),
        ("/orders/7/kirim", "Kirim"),
        ("/team/leave", "Leave team"),
        ("/doku.php?id=start&do=edit", "x"),
        ("/post-new.php", "x"),
    ] {
        assert_eq!(doubted(&[link]), [link.0]);
    }
    let rows = [
        ("/list/1", "Ida"),
        ("/x/1", "Zap"),
        ("/list/2", "Bo"),
        ("/x/2", "Zap"),
        ("/y/1", "Details"),
        ("/z/1", "Tea"),
        ("/z/1", "Qoph"),
        ("/z/2", "Jam"),
        ("/z/2", "Qoph"),
        ("/y/2", "Details"),
    ];
    assert_eq!(doubted(&rows), ["/x/1", "/x/2"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn links_that_only_speak_of_an_action_are_followed() {
    let links = [
        ("/blog/how-to-delete-a-branch", "How to delete a branch"),
        ("/catalog/outdoor", "Outdoor"),
        ("/archive", "Archive"),
        ("/archive/2024", "Archive of 2024"),
        ("/handbook/leave", "Parental leave"),
        ("/people/mark-smith", "Mark Smith"),
        ("/docs/publish.html", "Publish"),
        ("/docs/enable-dark-mode", "Enable dark mode"),
        ("/blog/2024/05/hello", "Hello"),
        ("/issues/7/comments", "Comments"),
        ("/wiki?title=Lamp&action=history", "History"),
        ("/item?id=0b5e4c1a-77d2-4f0c-9a1e-5f0c9a1e77d2", "Lamp"),
        ("/list?page=2&sort=name", "2"),
        ("/products/1/lamp", "Lamp"),
        ("/products/2/desk", "Desk"),
        ("/products/3/chair", "Chair"),
    ];
    assert_eq!(doubted(&links), [""; 0]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_scripts_post_is_held_back_if_it_writes_and_not_if_it_reads_or_keeps_the_login() {
    for (path, body, writes) in [
        ("/api.php", "action=options&change=a", true),
        ("/mail/7/read", "", true),
        ("/api/markSeen", "", true),
        ("/users/me", "_method=PUT", true),
        ("/graphql", r#"{"query": "mutation Like { like(id: 7) }"}"#, true),
        ("/graphql", r#"{"query": "query Drafts { delete }"}"#, false),
        ("/graphql", r#"{"query": "mutation RefreshToken { refresh }"}"#, false),
        ("/api/search", r#"{"text": "delete"}"#, false),
        ("/auth/refresh", "", false),
    ] {
        assert_eq!(posts_write(&url(path), body), writes, "{path} {body}");
    }
}

/// Crawls a site in which page `n` links to `next(n)`, for the number of pages and the gap.
fn crawl(reach: serde_json::Value, next: impl Fn(usize) -> String) -> (usize, String) {
    let mut frontier = Frontier::begin("c".into(), &url("/"), Arg::read(reach, "").unwrap(), Default::default(), 0.0);
    while let Some(number) = frontier.next() {
        frontier.edit(number).status = UrlStatus::Completed;
        frontier.discover(number, &[Link { href: url(&next(number)).into(), ..Link::default() }], &Group::default());
    }
    (
        frontier.count(UrlStatus::Completed),
        frontier.status()["gaps"][0]["reason"].as_str().unwrap_or_default().to_owned(),
    )
}

#[wasm_bindgen_test(unsupported = test)]
fn endless_links_end_with_a_gap() {
    let (pages, gap) = crawl(json!({}), |n| format!("/events/{}/{:02}", 2020 + n / 12, n % 12 + 1));
    assert!(pages == 14 && gap.contains("calendar"), "{pages} {gap}");
    assert_eq!(
        crawl(json!({ "maxPages": 40 }), |n| format!("/page/{n}")),
        (40, "There are pages beyond maxPages.".into())
    );
    assert_eq!(
        crawl(json!({ "maxDepth": 2 }), |n| format!("/page/{n}")),
        (3, "There are pages beyond maxDepth.".into())
    );
    assert_eq!(crawl(json!({ "include": ["/page/0"] }), |n| format!("/page/{n}")), (2, String::new()));
}

#[wasm_bindgen_test(unsupported = test)]
fn retry_after_is_seconds_or_a_date() {
    let waits = ["7", "Thu, 01 Jan 1970 00:01:00 GMT", "soon"].map(|header| retry_after(header, 1000.0));
    assert_eq!(waits, [Some(7000.0), Some(59_000.0), None]);
}

#[wasm_bindgen_test(unsupported = test)]
fn pages_get_files_of_their_own() {
    let mut taken = HashSet::new();
    let names = ["/", "/a/b.html", "/A/b", "/a?x=../1"].map(|path| export::file_name(url(path).as_str(), &mut taken));
    assert_eq!(names, ["index.md", "a/b.md", "A/b-2.md", "a/1.md"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn each_endpoint_of_the_app_is_found_and_can_be_called() {
    assert_eq!(endpoints().count(), 32);
    for endpoint in endpoints() {
        let hits = search(endpoint.name, 2);
        let is_it = |hit: &&serde_json::Value| hit["codeMode"] == format!("crawlio.{}", endpoint.signature());
        let hit = hits.as_array().unwrap().iter().find(is_it).expect(endpoint.name);
        assert!(hit["description"].as_str().unwrap().contains("only through crawlio.*"));
        let required = hit["inputSchema"]["required"].as_array().unwrap().iter();
        let params = required.map(|name| (name.as_str().unwrap(), "7")).collect();
        let request = Request::of(endpoint.name, vec![params]).unwrap();
        assert_eq!((request.method.as_str(), request.path), (endpoint.method, endpoint.path.replace("{id}", "7")));
    }
    assert_eq!(
        Request::of("getCrawledURLs", vec![json!({ "type": "a/b", "limit": 5 })]).unwrap().path,
        "/crawled-urls?type=a%2Fb&limit=5"
    );
}
