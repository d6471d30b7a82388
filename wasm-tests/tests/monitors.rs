use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::json;
use tabroost_base::store::{Fault, Memory, Store, Write};
use tabroost_features::channel::send::Verdict;
use tabroost_features::monitor::alerts::Alert;
use tabroost_features::monitor::compare::{Baseline, Comparison, Reading};
use tabroost_features::monitor::condition::{Condition, Observation, State, judge};
use tabroost_features::monitor::delivery::Delivery;
use tabroost_features::monitor::health::{Health, Signs};
use tabroost_features::monitor::news::News;
use tabroost_features::monitor::noise::Noise;
use tabroost_features::monitor::{Monitor, addresses, clocks, content, health, history, numbers, templates, webhook};
use tabroost_protocol::host_request::HostRequest;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random;
use crate::random::{Rng, below, pick};

/// 2031-03-14 10:07:00 UTC.
const NOW: f64 = 1_931_249_220_000.0;

fn first_price(text: &str) -> Option<f64> {
    let all = numbers::numbers_in(text);
    all.iter().find(|number| number.currency.is_some()).or(all.first()).map(|number| number.value)
}

#[wasm_bindgen_test(unsupported = test)]
fn numbers_are_read_as_shops_print_them() {
    let cases = [
        ("$1,299.00", 1299.0),
        ("1.299,00 €", 1299.0),
        ("1 299", 1299.0),
        ("1\u{202f}299,50 kr", 1299.5),
        ("CHF 1'299.50", 1299.5),
        ("₹1,29,900", 129_900.0),
        ("1.299 €", 1299.0),
        ("12,5", 12.5),
        ("0.125", 0.125),
        ("1.234.567", 1_234_567.0),
        ("Model 3, 2 left: £49.99.", 49.99),
        ("-$5.20", -5.2),
        ("10-20", 10.0),
        ("2031 500 sold", 2031.0),
        ("Pack of 3 $20", 20.0),
        ("2 left, 49,- €", 49.0),
        ("Ukr 7, R$ 19,90", 19.9),
    ];
    for (text, value) in cases {
        assert_eq!(first_price(text), Some(value), "{text}");
    }
    assert_eq!(first_price("Sold out"), None);
    for (seed, mut rng) in random::seeded(300) {
        let (thousands, units, cents) = (1 + below(&mut rng, 999), below(&mut rng, 1000), below(&mut rng, 100));
        let (group, point) = *pick(&mut rng, &[(",", "."), (".", ","), (" ", ","), ("'", "."), ("\u{a0}", ".")]);
        let text = format!(
            "{} €{thousands}{group}{units:03}{point}{cents:02}",
            random::text(&mut rng, 4).replace(['7', '-'], "")
        );
        assert_eq!(first_price(&text), format!("{thousands}{units:03}.{cents:02}").parse().ok(), "seed {seed}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn text_that_only_tells_the_time_is_masked() {
    let cases = [
        ("row: opened | now | by Ada", "row: opened | ‹time› | by Ada"),
        ("text: last week", "text: ‹time›"),
        ("text: Book now", "text: Book now"),
        ("text: Ada wrote 3 minutes ago for $5", "text: Ada wrote ‹time› for $5"),
        ("text: Ada wrote just now", "text: Ada wrote ‹time›"),
        ("text: vor 2 Stunden", "text: ‹time›"),
        ("text: Ends: 2h 5m left", "text: Ends: ‹time›"),
        ("text: Updated Mar 3, 2031 4:20 PM by Bo", "text: Updated ‹time› by Bo"),
        ("text: London is at 10:07", "text: London is at ‹time›"),
        ("text: Built 2031-03-14T09:00:01Z", "text: Built ‹time›"),
        ("text: Friday, March 14, 2031", "text: ‹time›"),
        ("text: In Tokyo it is 7:07 pm", "text: In Tokyo it is ‹time+540›"),
        ("text: Publié il y a environ une heure par Bo", "text: Publié ‹time› par Bo"),
        ("text: Publicado há 12 minutos", "text: Publicado ‹time›"),
        ("text: Аня, 5 минут назад", "text: Аня, ‹time›"),
        ("text: 山田が10分前に投稿", "text: 山田が‹time›に投稿"),
        ("text: 3시간 전", "text: ‹time›"),
    ];
    for (line, masked) in cases {
        assert_eq!(clocks::masked(line, NOW), masked);
    }
    for fact in [
        "text: Open 9:00-17:00",
        "text: Departs at 14:50",
        "text: 3 left",
        "text: Ships in 3 days",
        "text: Due March 30, 2031",
        "text: 16:50",
        "text: Your appointment time is 08:55",
        "text: Next slot: March 14, 2031 16:50",
        "text: Closes 2041-03-14 23:59:59 UTC",
        "text: キャンセルは3日前まで",
    ] {
        assert_eq!(clocks::masked(fact, NOW), fact);
    }
    for (seed, mut rng) in random::seeded(300) {
        let line = (0..6).map(|_| {
            (*pick(&mut rng, &["ago", "3", "may", "pm", "1:é", "12:30", "y", "h", "", "1.2.3"])).to_owned()
                + &random::text(&mut rng, 1)
        });
        assert!(clocks::masked(&line.collect::<Vec<_>>().join(" "), NOW).len() < 200, "seed {seed}");
    }
}

/// A monitor's memory of a page, without a browser.
struct Watch {
    baseline: Baseline,
    noise: Noise,
    keep: Vec<String>,
}

type Load<'a> = &'a mut dyn FnMut() -> Vec<String>;

impl Watch {
    fn start(load: Load) -> Self {
        let mut reads = Vec::new();
        while !Comparison::new(&Noise::default(), &[], &reads).knows_the_page() {
            reads.push(Reading { lines: load(), at: NOW });
        }
        let mut comparison = Comparison::new(&Noise::default(), &[], &reads);
        Self { baseline: comparison.baseline(), noise: comparison.noise, keep: Vec::new() }
    }

    /// The diff's added lines, if there is a change.
    fn check(&mut self, load: Load) -> Option<String> {
        let mut reads = Vec::new();
        loop {
            reads.push(Reading { lines: load(), at: NOW });
            let mut comparison = Comparison::new(&self.noise, &self.keep, &reads);
            let change = comparison.change_from(&self.baseline);
            if change.is_settled {
                let diff = (!change.is_empty()).then(|| comparison.render(&self.baseline, &change));
                self.baseline = if diff.is_some() { comparison.baseline() } else { self.baseline.clone() };
                self.noise = comparison.noise;
                return diff.map(|diff| diff.lines().filter(|line| line.starts_with('+')).collect());
            }
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_line_that_only_grows_older_is_no_change() {
    let lines = |text: &str| text.split('\n').map(|line| format!("text: {line}")).collect::<Vec<_>>();
    for (before, after, is_change) in [
        ("opened now by", "opened 1 minute ago by", false),
        ("opened now by\nAda\nopened now by", "opened now by\nAda\nopened 1 minute ago by", false),
        ("opened 6 days ago by", "opened last week by", false),
        ("jetzt geöffnet", "vor 2 Minuten geöffnet", false),
        ("opened now by", "closed 1 minute ago by", true),
        ("Available 2 days ago", "Available now", true),
        ("Ships now", "Ships in 3 days", true),
        ("Best of last week", "Best of last month", true),
    ] {
        let told = Watch::start(&mut || lines(before)).check(&mut || lines(after));
        assert_eq!(told.is_some(), is_change, "{before} to {after}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn noise_of_every_kind_raises_no_alarm_and_hides_no_change() {
    let kinds: [fn(&mut Rng, usize) -> Vec<String>; 9] = [
        |rng, price| vec![format!("text: 閲覧{}回。Price {price}円です。", rng.u32(..))],
        |rng, price| vec![format!(r#"text: {{"at":{},"Price {price}":true}}"#, rng.u32(..))],
        |rng, price| {
            let visitor: Vec<_> = (0..1 + below(rng, 4)).map(|_| rng.u32(..).to_string()).collect();
            vec![format!("row: Lamp | Price {price} | Last seen by {}", visitor.join(" "))]
        },
        |rng, price| vec![format!("text: Request {}", rng.u64(..)), format!("text: Price {price}")],
        |rng, price| vec![format!("text: Price {price} and {} people are looking", rng.u32(..1000))],
        |rng, price| {
            vec![
                format!("text: {}", pick(rng, &["Join today", "Free shipping for members"])),
                format!("text: Price {price}"),
            ]
        },
        |rng, price| {
            vec![
                format!("text: Price {price}"),
                format!("text: {}", "la ".repeat(below(rng, 9)) + &rng.u64(..).to_string()),
            ]
        },
        |rng, price| {
            [rng.bool().then(|| "text: Chat with us".to_owned()), Some(format!("text: Price {price}"))]
                .into_iter()
                .flatten()
                .collect()
        },
        |rng, price| {
            let mut rows = vec![
                "row: Figs".to_owned(),
                "row: Limes".to_owned(),
                "row: Plums".to_owned(),
                format!("row: Price {price}"),
            ];
            rows.sort_by_cached_key(|_| rng.u32(..));
            rows
        },
    ];
    let mut wrong = Vec::new();
    for (kind, page) in kinds.iter().enumerate() {
        for (seed, mut rng) in random::seeded(20) {
            let mut load = |price| {
                [vec!["heading: Shop".to_owned()], page(&mut rng, price), vec!["text: Footer".to_owned()]].concat()
            };
            let mut watch = Watch::start(&mut || load(100));
            for (check, price) in [100, 100, 100, 80, 80, 80, 100, 100, 100, 100].into_iter().enumerate() {
                let added = watch.check(&mut || load(price));
                let is_right = if check == 3 || check == 6 {
                    added.as_ref().is_some_and(|added| added.contains(&format!("Price {price}")))
                } else {
                    added.is_none()
                };
                wrong.extend((!is_right).then_some((kind, seed, check, added)));
            }
        }
    }
    assert_eq!(wrong, []);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_glitch_is_no_change_and_does_not_blind_the_monitor() {
    let page = |price| vec![format!("text: Price {price}")];
    let mut watch = Watch::start(&mut || page(100));
    let mut prices = [5, 100].into_iter();
    assert_eq!(watch.check(&mut || page(prices.next().unwrap())), None);
    assert_eq!(watch.check(&mut || page(5)), Some("+ text: Price 5".to_owned()));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_list_that_shuffles_hides_no_other_list_s_order() {
    for (seed, mut rng) in random::seeded(20) {
        let mut load = |ranking: [&str; 3]| {
            let mut sponsors = ["Mill", "Quay", "Fern", "Oak"];
            rng.shuffle(&mut sponsors);
            ranking.iter().chain(&["Sponsors"]).chain(&sponsors).map(|name| format!("row: {name}")).collect()
        };
        let mut watch = Watch::start(&mut || load(["A", "B", "C"]));
        assert_eq!(watch.check(&mut || load(["A", "B", "C"])), None, "seed {seed}");
        assert!(watch.check(&mut || load(["C", "A", "B"])).is_some(), "seed {seed}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_template_fits_both_of_its_lines() {
    let parts = ["a", "bc", "7", "8.5", " ", " ", " | ", "回", "表", "\"", ":", "-", "é", "‹"];
    for (seed, mut rng) in random::seeded(500) {
        let a: Vec<_> = (0..12).map(|_| *pick(&mut rng, &parts)).collect();
        let b: Vec<_> =
            a.iter().map(|part| if below(&mut rng, 6) == 0 { *pick(&mut rng, &parts) } else { *part }).collect();
        let [a, b] = [a, b].map(|parts| format!("text: {}", parts.concat()));
        if let Some(template) = templates::template_of(&a, &b) {
            assert!(templates::fits(&template, &a) && templates::fits(&template, &b), "seed {seed}: {template}");
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_address_keeps_what_names_its_file() {
    let cleaned = |query: &str, is_picture| {
        let url = addresses::cleaned(&format!("https://a.test/f?{query}"), is_picture).unwrap();
        url.query().unwrap_or_default().to_owned()
    };
    assert_eq!(cleaned("id=7&utm_source=x&_wpnonce=1f&access_token=abc&gclid=9", false), "id=7");
    assert_eq!([cleaned("v=Qx3", false), cleaned("v=Qx3", true)], ["v=Qx3", ""]);
    assert_eq!(cleaned("1924992000", false), "");
}

#[wasm_bindgen_test(unsupported = test)]
fn noise_is_listed_and_can_be_overruled() {
    let mut visits = 0;
    let mut load = || {
        visits += 1;
        vec![format!("text: Visitor number {visits}")]
    };
    let mut watch = Watch::start(&mut load);
    assert_eq!(watch.noise.listed(), [json!({ "kind": "varies", "pattern": "text: Visitor number ‹any›" })]);
    assert_eq!(watch.check(&mut load), None);
    watch.keep.push("text: Visitor number ‹any›".into());
    assert!(watch.check(&mut load).is_some());
}

#[wasm_bindgen_test(unsupported = test)]
fn a_condition_alerts_as_it_becomes_true() {
    let alerts = |condition: Condition, texts: &[&str]| -> Vec<bool> {
        let step = |state: &mut State, text: &&str| {
            let seen = Observation {
                lines: &[format!("text: {text}")],
                value: first_price(text),
                changed_percent: 0.0,
                unchanged_minutes: 9.0,
                holds: false,
            };
            let (next, reason) = judge(Some(&condition), *state, seen);
            *state = next;
            Some(reason.is_some())
        };
        texts.iter().scan(State::default(), step).collect()
    };
    assert_eq!(alerts(Condition::Below(50.0), &["$60", "$49", "$45", "$50", "$1"]), [false, true, false, false, true]);
    assert_eq!(alerts(Condition::Absent("sold  OUT".into()), &["Sold out", "Buy", "Buy now"]), [false, true, false]);
    assert_eq!(
        alerts(Condition::ChangedByPercent(10.0), &["100", "106", "111", "115", "99"]),
        [false, false, true, false, true]
    );
    assert_eq!(alerts(Condition::UnchangedForMinutes(5.0), &["a", "a"]), [true, false]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_login_box_is_a_wall_only_where_there_was_none() {
    let page = || Signs { url: "https://shop.test/orders".into(), ..Signs::default() };
    let boxed = Signs { has_password_field: true, ..page() };
    let health = |signs: &Signs, usual: &Signs| {
        health::judge(signs, Some(usual), &usual.url, false).err().map(|(health, _)| health)
    };
    assert_eq!(health(&boxed, &page()), Some(Health::LoginRequired));
    assert_eq!(health(&boxed, &boxed), None);
    assert_eq!(
        health(&Signs { url: "https://login.shop.test/".into(), ..page() }, &page()),
        Some(Health::LoginRequired)
    );
    assert_eq!(health(&Signs { status: Some(503), region_is_missing: true, ..page() }, &page()), Some(Health::Error));
    assert_eq!(health(&Signs { region_is_missing: true, ..page() }, &page()), Some(Health::Missing));
}

#[wasm_bindgen_test(unsupported = test)]
fn unchanged_checks_never_push_a_change_out() {
    let key = |monitor: usize, at: usize| {
        (format!("snapshot/m{monitor}/{at:015}-{}", if at < 3 { "news" } else { "same" }), 10)
    };
    let one: Vec<_> = (0..60).map(|at| key(0, at)).collect();
    let keys = |places: &[usize]| places.iter().map(|at| key(0, *at).0).collect::<Vec<_>>();
    assert_eq!(history::evictions(&one[..52], 1000), keys(&[3, 4]));
    assert_eq!(history::evictions(&one[..6], 35), keys(&[3, 4, 0]));
    assert_eq!(history::evictions(&one[..2], 0), keys(&[0]));
}

#[wasm_bindgen_test(unsupported = test)]
fn no_monitor_loses_its_history_to_another() {
    let store: &(dyn Store + 'static) = &Memory::default();
    for (id, number) in (0..6).flat_map(|id| (0..50).map(move |number| (id, number))) {
        let monitor = Monitor { id: format!("m{id}"), ..Monitor::default() };
        let snapshot = history::Snapshot { number, ..history::Snapshot::of(&monitor, 0.0) };
        assert_eq!(history::record(store, &monitor, &snapshot, None, &[]).now_or_never().unwrap().unwrap(), 0);
    }
    assert_eq!(history::snapshots(store, "m0", 99).now_or_never().unwrap().unwrap().len(), 50);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_baseline_that_was_cut_short_is_completed_and_a_huge_page_is_refused() {
    let page: Vec<_> = (0..300).map(|at| format!("{at:01000}")).collect();
    let mut baseline = page[..200].to_vec();
    baseline.push("note: the page is compared only up to here, its first 200000 characters".to_owned());
    assert!(content::complete(&mut baseline, &page) && baseline == page);
    assert!(!content::complete(&mut baseline, &page) && content::check_size(&page).is_ok());
    assert!(content::check_size(&["x".repeat(5_000_001)]).is_err());
}

#[wasm_bindgen_test(unsupported = test)]
fn each_service_gets_the_form_that_it_reads_and_a_failure_backs_off() {
    let alert = Alert { label: "Lamp".into(), diff: format!("+ <!channel> {}", "x".repeat(5000)), ..Alert::default() };
    let sent = |url| match webhook::request(url, &alert) {
        HostRequest::PostJson { headers, body, .. } => (headers, body),
        other => panic!("{other:?}"),
    };
    let (_, discord) = sent("https://discord.com/api/webhooks/1/a");
    assert!(
        discord["content"].as_str().unwrap().chars().count() <= 2000
            && discord["allowed_mentions"] == json!({ "parse": [] })
    );
    assert!(sent("https://hooks.slack.com/services/a").1["text"].as_str().unwrap().contains("&lt;!channel&gt;"));
    assert!(sent("https://ntfy.sh/lamp").0.contains(&("X-Message".into(), "{{.text}}".into())));
    assert_eq!(sent("https://a.logic.azure.com/workflows/1").1["attachments"][0]["content"]["type"], "AdaptiveCard");
    let wide = Alert { diff: "😀".repeat(8000), ..Alert::default() };
    let HostRequest::PostJson { body, .. } = webhook::request("https://ntfy.sh/lamp", &wide) else { panic!() };
    assert!(body["text"].as_str().unwrap().len() <= 4096 && body.to_string().len() <= 32 << 10);

    let after = |attempts, reply| {
        let reply = serde_json::from_value(reply).unwrap();
        Delivery { attempts, ..Delivery::default() }.after(&Verdict::of_http("It", reply), 0.0, 0.0).due_at
    };
    assert_eq!(
        [0, 3, 40].map(|attempts| after(attempts, json!({ "status": 500 }))),
        [Some(1000.0), Some(8000.0), Some(3_600_000.0)]
    );
    assert_eq!([302, 400, 401, 404, 410].map(|status| after(0, json!({ "status": status }))), [None; 5]);
    assert_eq!(after(0, json!({ "status": 429, "said": r#"{"parameters":{"retry_after":7}}"# })), Some(7000.0));
    assert_eq!(after(0, json!({ "status": 429, "retryAfterSeconds": 90 })), Some(90_000.0));
    assert_eq!(after(0, json!({ "status": 204 })), None);
}

/// A disk on which no snapshot has room.
#[derive(Default)]
struct Cramped(Memory);

impl Store for Cramped {
    fn get(&self, key: &str) -> LocalBoxFuture<'static, Result<Option<String>, Fault>> {
        self.0.get(key)
    }

    fn list(&self, prefix: &str) -> LocalBoxFuture<'static, Result<Vec<(String, String)>, Fault>> {
        self.0.list(prefix)
    }

    fn sizes(&self, prefix: &str) -> LocalBoxFuture<'static, Result<Vec<(String, usize)>, Fault>> {
        self.0.sizes(prefix)
    }

    fn write(&self, writes: Vec<Write>) -> LocalBoxFuture<'static, Result<(), Fault>> {
        let is_large = writes.iter().any(|write| matches!(write, Write::Put(key, _) if key.starts_with("snapshot/")));
        if is_large { std::future::ready(Err(Fault::Full)).boxed_local() } else { self.0.write(writes) }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_full_store_gives_up_history_and_not_the_alert() {
    let (store, monitor) = (Cramped::default(), Monitor { id: "lamp".into(), ..Monitor::default() });
    let snapshot = history::Snapshot::of(&monitor, NOW);
    history::record(&store.0, &monitor, &snapshot, None, &[]).now_or_never().unwrap().unwrap();
    let alert = Alert::new(&monitor, &snapshot, News::default(), 7);
    assert_eq!(
        history::record(&store, &monitor, &snapshot, None, std::slice::from_ref(&alert)).now_or_never(),
        Some(Ok(1))
    );
    let keys: Vec<_> = store.sizes("").now_or_never().unwrap().unwrap().into_iter().map(|(key, _)| key).collect();
    assert_eq!(keys, [format!("alert/{}", alert.id), "monitor/lamp".to_owned()]);
}
