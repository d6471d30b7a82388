use tabroost_act::controls::compare::Likeness::{Different, Reformed, Same};
use tabroost_act::controls::compare::{added, code, from_difference, is_cut, is_in_tags, line, moment, prose};
use tabroost_act::controls::dates::{self, Date};
use tabroost_act::controls::numbers;
use wasm_bindgen_test::wasm_bindgen_test;

#[wasm_bindgen_test(unsupported = test)]
fn a_page_may_write_a_value_its_own_way() {
    for (wanted, held) in [
        ("abc", "ABC"),
        (" ada ", "ada"),
        ("2025550143", "(202) 555-0143"),
        ("(202) 555-0143", "2025550143"),
        ("2025550143", "+1 202 555 0143"),
        ("4000123412341234", "4000 1234 1234 1234"),
        ("1234.5", "$1,234.50"),
        ("1234.5", "1.234,50 €"),
        ("12", "12 kg"),
        ("3", "03"),
        ("Blue Lamp", "blue-lamp"),
        ("2032-05-19", "19.05.2032"),
        ("2032-05-19", "Wed, May 19th, 2032"),
        ("2032-05-19", "2032-05-19 12:00"),
        ("05/19/2032", "2032-05-19"),
        ("", "(___) ___-____"),
    ] {
        assert_eq!(line(wanted, held), Reformed, "{wanted} as {held}");
    }
    assert_eq!(moment("2032-05-19T18:30:00", "2032-05-19T18:30"), Reformed);
}

#[wasm_bindgen_test(unsupported = test)]
fn another_value_is_never_taken_for_the_same() {
    for (wanted, held) in [
        ("9", "5"),
        ("1.5", "15"),
        ("1.500", "1500"),
        ("1234", "12.34"),
        ("-5", "5"),
        ("01234", "1234"),
        ("12 lb", "12 kg"),
        ("12", "old12"),
        ("ada@x.test", "adaxtest"),
        ("O'Neil", "ONeil"),
        ("2025550143", "(202) 555-014_"),
        ("2032-05-19", "20/32/0519"),
        ("2032-05-19", "05/20/2032"),
        ("May 19 2032", "June 19 2032"),
        ("03/04/2032", "04/03/2032"),
        ("Ada", ""),
        ("", "Ada"),
        ("👍", ""),
    ] {
        assert_eq!(line(wanted, held), Different, "{wanted} as {held}");
    }
    assert_eq!(moment("00:00", ""), Different);
}

#[wasm_bindgen_test(unsupported = test)]
fn lines_keep_their_order_and_indentation() {
    for compare in [code, prose] {
        assert_eq!(compare("a\n  b\n", "a\r\n\u{a0} b"), Same);
        assert_eq!(compare("a\nb", "b\na"), Different);
        assert_eq!(compare("a\nb", "a b"), Different);
        assert_eq!(compare("a\n  b", "a\n    b"), Different);
        assert_eq!(compare("f(", "f()"), Different);
    }
    assert_eq!([code("a\n\nb", "a\nb"), prose("a\n\nb", "a\nb")], [Different, Reformed]);
    assert_eq!([code("# **Hi**", "Hi"), prose("# **Hi**", "Hi")], [Different, Reformed]);
    assert_eq!(prose("snake_case_name", "snakecasename"), Different);
}

#[wasm_bindgen_test(unsupported = test)]
fn added_text_may_be_anywhere_but_only_once() {
    let after = |held| added("ad", "bc", held, line);
    assert_eq!(
        ["adbc", "abcd", "abc", "ad", "adb", "adbcbc"].map(after),
        [Same, Same, Reformed, Different, Different, Different]
    );
    assert_eq!(added("one", "two", "one\ntwo", prose), Same);
    assert_eq!(added("a", "a", "a", line), Different);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_limit_or_a_tag_explains_what_is_missing() {
    assert!(is_cut("12345", "123", 3) && is_cut("ab😀", "ab", 3));
    assert!(!is_cut("12345", "12", 3) && !is_cut("12345", "345", 3) && !is_cut("12", "1", 3));
    let tags = ["red".to_owned(), "dark blue".to_owned()];
    assert!(is_in_tags("dark blue", "", &tags) && is_in_tags("red, dark blue, gre", "gre", &tags));
    assert!(!is_in_tags("blue", "", &tags) && !is_in_tags("red,green", "", &tags) && !is_in_tags(",", "", &tags));
}

#[wasm_bindgen_test(unsupported = test)]
fn dates_and_numbers_are_read_in_the_forms_that_pages_use() {
    let form = |placeholder| dates::in_form("2032-05-09", placeholder);
    let forms = ["MM/DD/YYYY", "TT.MM.JJJJ", "jj/mm/aaaa", "dd-mm-yy"].map(|placeholder| form(placeholder).unwrap());
    assert_eq!(forms, ["05/09/2032", "09.05.2032", "09/05/2032", "09-05-32"]);
    assert_eq!(["Due date", "e.g. today", "dd/mmm/yyyy", ""].map(form), [None, None, None, None]);
    assert_eq!(dates::only_reading("9 May 2032"), Some(Date { year: 2032, month: 5, day: 9 }));
    assert_eq!(dates::only_reading("05/09/2032"), None);
    let told = ["20.01.2031", "1/20/2031", "2031-01-01", "05/09/2032", "01/01/2031", "9 May 2032"].map(dates::form_of);
    let forms = [Some("dd.mm.yyyy"), Some("mm/dd/yyyy"), Some("yyyy-mm-dd"), None, None, None];
    assert_eq!(told.each_ref().map(Option::as_deref), forms);
    assert_eq!(dates::month_of("Su Mo Sept 2032"), Some((2032, 9)));
    for heading in ["Mai 2032 Mo Di", "may 2032 lun mar", "Май 2032", "2032年5月 日 月", "5월 2032"] {
        assert_eq!(dates::month_of(heading), Some((2032, 5)), "{heading}");
    }
    for text in ["mar. 6 avr. 2032", "6 de abril de 2032", "6 kwietnia 2032"] {
        assert_eq!(dates::only_reading(text), Some(Date { year: 2032, month: 4, day: 6 }), "{text}");
    }
    assert_eq!(["45%", "-0.5", "1,5", "large"].map(numbers::value_of), [Some(45.0), Some(-0.5), Some(1.5), None]);
}

#[wasm_bindgen_test(unsupported = test)]
fn long_texts_are_shown_from_near_their_difference() {
    let start = "é".repeat(300);
    let [one, other] = from_difference(&format!("{start}a"), &format!("{start}b"));
    assert!(one.starts_with('…') && one.ends_with("éa") && other.ends_with("éb") && one.chars().count() < 50);
}
