use tabroost_base::text::iso;
use tabroost_features::schedule::cron::Cron;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random::{below, pick, seeded};

const HOUR: f64 = 3_600_000.0;
/// 2026-03-08T07:00Z and 2026-11-01T06:00Z, when New York's clocks change.
const SPRING: f64 = 1_772_953_200_000.0;
const AUTUMN: f64 = 1_793_512_800_000.0;

fn new_york(at: f64) -> i32 {
    if (SPRING..AUTUMN).contains(&at) { -240 } else { -300 }
}

/// The next three times, in UTC and without the year.
fn times(line: &str, after: f64) -> String {
    let cron = Cron::parse(line).unwrap();
    let all = std::iter::successors(Some(after), |after| cron.next(*after, new_york)).skip(1).take(3);
    all.map(|at| iso(at)[5..16].to_owned()).collect::<Vec<_>>().join(" ")
}

#[wasm_bindgen_test(unsupported = test)]
fn a_line_keeps_to_the_local_clock_when_it_changes() {
    for (line, after, expected) in [
        ("0 9 * * *", SPRING - 24.0 * HOUR, "03-07T14:00 03-08T13:00 03-09T13:00"),
        ("30 2 * * *", SPRING - 24.0 * HOUR, "03-07T07:30 03-08T07:00 03-09T06:30"),
        ("0,30 2,3 * * *", SPRING - HOUR, "03-08T07:00 03-08T07:30 03-09T06:00"),
        ("30 * * * *", SPRING - HOUR, "03-08T06:30 03-08T07:30 03-08T08:30"),
        ("30 1 * * *", AUTUMN - 24.0 * HOUR, "11-01T05:30 11-02T06:30 11-03T06:30"),
        ("@hourly", AUTUMN - 2.0 * HOUR, "11-01T05:00 11-01T06:00 11-01T07:00"),
    ] {
        assert_eq!(times(line, after), expected, "{line}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn days_are_read_as_cron_reads_them() {
    for (line, expected) in [
        ("0 12 * * MON-fri", "03-09T16:00 03-10T16:00 03-11T16:00"),
        ("0 12 * * sat-sun", "03-08T16:00 03-14T16:00 03-15T16:00"),
        ("0 12 10 * 7", "03-08T16:00 03-10T16:00 03-15T16:00"),
        ("5/20 0 1 jun *", "06-01T04:05 06-01T04:25 06-01T04:45"),
        ("0 0 29 2 *", "02-29T05:00 02-29T05:00 02-29T05:00"),
        ("0 0 30 2 *", ""),
    ] {
        assert_eq!(times(line, SPRING), expected, "{line}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_bad_line_is_refused_by_its_field() {
    for (line, complaint) in [
        ("* * * *", "five fields"),
        ("60 * * * *", "minute"),
        ("*/0 * * * *", "minute"),
        ("*/90 * * * *", "minute"),
        ("* 5-2 * * *", "hour"),
        ("* * 0 * *", "day of the month"),
        ("* * * 1, *", "month"),
        ("* * * * funday", "day of the week"),
    ] {
        assert!(Cron::parse(line).unwrap_err().contains(complaint), "{line}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_daily_line_runs_once_on_each_day_around_a_change() {
    for (seed, mut rng) in seeded(40) {
        let cron = Cron::parse(&format!("{} {} * * *", below(&mut rng, 60), below(&mut rng, 5))).unwrap();
        let start = pick(&mut rng, &[SPRING, AUTUMN]) - 60.0 * HOUR;
        let all = std::iter::successors(Some(start), |after| cron.next(*after, new_york)).skip(1).take(5);
        let days: Vec<_> = all.map(|at| ((at + f64::from(new_york(at)) * 60_000.0) / (24.0 * HOUR)) as u32).collect();
        assert!(days.windows(2).all(|pair| pair[1] == pair[0] + 1), "seed {seed}: {days:?}");
    }
}
