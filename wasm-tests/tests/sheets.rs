//! Reading and writing spreadsheets. openpyxl wrote the `.xlsx` fixtures, and LibreOffice made the `.ods` ones of them.

use serde_json::{Value, json};
use tabroost_act::controls::amounts::Amount;
use tabroost_act::controls::dates::Date;
use tabroost_features::sheet::{self, dates, write};
use tabroost_features::steps::template::Values;
use tabroost_protocol::args::Arg;
use tabroost_protocol::commands::routines::{RowsFile, SheetFormat};
use tabroost_protocol::parameters::Parameter;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::random;
use crate::random::{below, pick, seeded};

const PAYMENTS: [&[u8]; 2] =
    [include_bytes!("../fixtures/sheets/payments.xlsx"), include_bytes!("../fixtures/sheets/payments.ods")];

fn typed(name: &str, default: &str) -> Parameter {
    Parameter { name: name.into(), default: Some(default.into()), is_typed: true, ..Parameter::default() }
}

/// Each row's values, in the order of the parameters, or the complaint.
fn read(bytes: impl AsRef<[u8]>, parameters: &[Parameter], options: Value) -> Result<Vec<String>, String> {
    let options = RowsFile::read(options, "file").unwrap();
    let table = sheet::read(bytes.as_ref(), &options, parameters, &Values::new()).map_err(|it| it.into_message())?;
    let values =
        |row: &sheet::Row| parameters.iter().filter_map(|it| row.values.get(&it.name).cloned()).collect::<Vec<_>>();
    Ok(table.rows.iter().map(|row| values(row).join("|")).collect())
}

/// A column of `cells`, which ` / ` parts, as its parameter gets them, or the complaint.
fn column(parameter: Parameter, cells: &str, options: Value) -> String {
    let text: String = cells.split(" / ").map(|cell| format!("Ada;{cell}\n")).collect();
    let rows = read(format!("who;value\n{text}"), &[typed("who", "Bo"), parameter], options);
    rows.map_or_else(|complaint| complaint, |rows| rows.join(" / ").replace("Ada|", ""))
}

fn orders() -> [Parameter; 2] {
    [typed("customer_name", "Bo"), Parameter { labels: vec!["How many?".into()], ..typed("count", "2") }]
}

fn payments() -> Vec<Parameter> {
    let defaults =
        [("payee", "Yew"), ("amount", "18,40"), ("due", "25.11.2030"), ("postcode", "10115"), ("discount", "5%")];
    defaults.map(|(name, default)| typed(name, default)).into()
}

#[wasm_bindgen_test(unsupported = test)]
fn any_spreadsheets_text_gives_the_same_values() {
    let utf16: Vec<_> =
        "\u{feff}Count\tCustomer name\r\n1,5\tLovelace, Ada".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for text in [
        b"customer_name,count\n\"Lovelace, Ada\",\"1,5\"".as_slice(),
        b"sep=;\r\nCUSTOMER NAME;Count;\r\n;;\r\nLovelace, Ada;1,5;\r\n\r\n",
        b"Orders, week 3\r\r How many? \tCustomer name *\r1,5\t Lovelace, Ada \r",
        b"Count\ncustomerName|count\n\n\nLovelace, Ada|1,5\ncustomerName|count\n",
        &utf16,
    ] {
        assert_eq!(read(text, &orders(), json!({})).unwrap(), ["Lovelace, Ada|1,5"], "{text:?}");
    }
    let options =
        json!({ "encoding": "latin1", "columns": { "Kunde": "Customer name" }, "ignoreColumns": ["1", "notes"] });
    assert_eq!(read(b",Kunde,Notes\n0,Zo\xeb,x\n", &orders(), options).unwrap(), ["Zoë"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn what_is_no_data_is_refused_by_name_or_line() {
    let many = format!("count\n{}", "1\n".repeat(10_001));
    for (text, complaint) in [
        (" \n", "It is empty"),
        ("PK\0\0", "not a text file"),
        ("PK\x03\x04 and so on", "It is damaged"),
        ("Ada,2\n", "no header"),
        ("count\n", "no rows"),
        (&many, "over 10000 rows"),
        ("count;custmer name\n1;Ada\n", "\"custmer name\" is not a parameter. Did you mean customer_name?"),
        ("count,Count\n1,2\n", "Two columns give count"),
        ("customer_name,count\nAda,1\n\"Bob,2\n\"Cy\",3\n", "Line 3 opens a quote"),
        ("customer_name,count\nAda,\"1", "Line 2 opens a quote"),
        ("customer_name,count\nLovelace, Ada,1\n", "Line 2 has a value in column 3"),
        ("customer_name,count\nAda,1\nTotal\n", "Line 3 ends before its count"),
        ("customer_name;count\nAda;1.000,5\nBob;2\nTotal due;1.002,5\nCy;1\n", "Line 4 is a total"),
        ("customer_name,count\n---,-\nAda,1\n", "Line 2 has only dashes"),
        ("customer_name,count\n,pcs\nAda,1\n", "Line 2 holds units"),
        ("customer_name,count\n(text),[kg]\nAda,1\n", "Line 2 holds units"),
        ("customer_name,count\nAda,1\n,\nExported on Monday,\n", "Line 4 stands apart"),
        (
            "customer_name,count\n#N/A,1\n",
            "Line 2 has \"#N/A\" under \"customer_name\", which is the error of a formula",
        ),
        ("customer_name,count\nAda,1.23457E+15\n", "has rounded"),
    ] {
        let error = read(text, &orders(), json!({})).unwrap_err();
        assert!(error.contains(complaint), "{error}");
    }
    assert_eq!(read("customer_name,count\nTotal Ltd,1\n#1 fan!,5\n", &orders(), json!({})).unwrap().len(), 2);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_number_keeps_its_value_in_the_form_of_the_demonstration() {
    for (default, cells, wanted) in [
        (
            "18.40",
            "1250,50 / (40.00) / −3.5 / 7- / 1 250 / 1,25,000.5",
            "1250.50 / -40.00 / -3.5 / -7 / 1250 / 125000.5",
        ),
        ("18,40", "$1,250.50 / .5 / 1.2505E+03", "1250,50 / 0,5 / 1250,5"),
        ("18.40", "1.250 / 2,5", "1250 / 2.5"),
        ("18.40", "1.250", "may be 1.250 or 1250"),
        ("18.40", "1 / n/a", "Line 3 has \"n/a\" under \"value\", which is not a number"),
        ("18.40", "5 € / $6", "is not in €"),
        ("18.40", "15%", "has a unit"),
        ("5%", "7.5% / 12", "7.5% / 12"),
        ("5%", "0.15", "a share or a percentage"),
        // A whole number may be a code, and so may its column's cells.
        ("10115", "1 / 01234 / SW1A 1AA / 555 123 456 / (020) 7946", "1 / 01234 / SW1A 1AA / 555 123 456 / (020) 7946"),
        ("2", "1.250,50 / (40,00)", "1250,50 / -40,00"),
        ("Ada", "1.250 / (40.00)", "1.250 / (40.00)"),
    ] {
        let got = column(typed("value", default), cells, json!({}));
        assert!(got == wanted || got.starts_with("Line") && got.contains(wanted), "{cells}: {got}");
    }
    let amount = || Parameter { takes_number: true, ..typed("value", "1") };
    assert_eq!(column(amount(), "1.250", json!({ "decimalMark": "," })), "1250");
    assert_eq!(column(amount(), "1 / n/a", json!({ "asWritten": ["value"] })), "1 / n/a");
    assert_eq!(["18.4", "18.400"].map(|value| sheet::padded_like(&typed("it", "1.25"), value).unwrap()), ["18.40"; 2]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_date_is_written_as_the_demonstrations_was_or_refused() {
    for (default, cells, wanted) in [
        (
            "2030-01-01",
            "18.03.2031 / 18 Mar 2031 / March 18th, 2031 / 20310318",
            "2031-03-18 / 2031-03-18 / 2031-03-18 / 2031-03-18",
        ),
        ("11/25/2030", "18/03/2031 / 03/04/2031", "03/18/2031 / 04/03/2031"),
        ("01.02.2030", "2031-03-04 00:00:00", "04.03.2031"),
        ("5 Nov 2030", "2031-03-04", "4 Mar 2031"),
        ("2030-01-01", "18. März 2031 / 4 de mayo de 2031", "2031-03-18 / 2031-05-04"),
        // The site's order is not known.
        ("01/02/2030", "2031-03-04 / 03/04/2031", "2031-03-04 / 03/04/2031"),
        ("2030-01-01", "03/04/2031", "may be 2031-03-04 or 2031-04-03"),
        ("2030-01-01", "18/03/2031 / 03/18/2031 / 03/04/2031", "Line 4"),
        ("2030-01-01", "3/18/85", "has no century"),
        ("2030-01-01", "31.02.2031", "is not a date"),
        ("2030-01-01", "2031-03-18 14:30", "is not a date"),
        ("2030-01-01", "2031-03-18 / before 18.03.2031", "is not a date"),
        ("Flat 3, 4 Elm Road 2031", "anything", "anything"),
    ] {
        let got = column(typed("value", default), cells, json!({}));
        assert!(got == wanted || got.starts_with("Line") && got.contains(wanted), "{cells}: {got}");
    }
    assert_eq!(column(typed("value", "2030-01-01"), "03/04/2031", json!({ "dateOrder": "dmy" })), "2031-04-03");
}

#[wasm_bindgen_test(unsupported = test)]
fn no_spelling_becomes_another_value() {
    let forms = ["YYYY-MM-DD", "DD.MM.YYYY", "D/M/YYYY", "MM/DD/YYYY", "D MMM YYYY", "MMMM D, YYYY"];
    for (seed, mut rng) in seeded(400) {
        let date = Date { year: rng.u32(1950..2050), month: rng.u32(1..=12), day: rng.u32(1..=28) };
        let got =
            column(typed("value", "2030-01-01"), &dates::written(date, forms[below(&mut rng, forms.len())]), json!({}));
        assert!(got == date.iso() || got.contains("may be") && date.day <= 12, "seed {seed}: {got}");

        let (whole, fraction) = (rng.u32(..3_000_000) >> rng.u32(..20), rng.u32(..1000).to_string());
        let (group, point) =
            *pick(&mut rng, &[("", '.'), ("", ','), (",", '.'), (".", ','), ("\u{a0}", ','), ("'", '.')]);
        let digits = whole.to_string();
        let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        let (before, after, sign) = *pick(&mut rng, &[("", "", ""), ("−", "", "-"), ("(", ")", "-"), ("", " €", "")]);
        let cell = format!("{before}{}{point}{fraction}{after}", groups.join(group));
        let got = column(typed("value", "18.40"), &cell, json!({}));
        let is_unclear = got.contains("may be") && Amount::readings(&cell).len() == 2;
        assert!(got == format!("{sign}{whole}.{fraction}") || is_unclear, "seed {seed}: {cell} gave {got}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_workbook_gives_what_its_sheet_shows() {
    let options = || json!({ "ignoreColumns": ["Paid"] });
    for bytes in PAYMENTS {
        let wanted = [
            "Zoë Müller|1250,5|18.03.2031|01234|15%",
            "Zoë Müller|-40|03.04.2031|80331|7.5%",
            "=Ash & <Co>\nsecond line|0,3|24.12.1985|00501|100%",
        ];
        assert_eq!(read(bytes, &payments(), options()).unwrap(), wanted);
        assert!(
            read(bytes, &payments(), json!({ "sheet": "April" })).unwrap_err().contains(r#"has: "Notes", "March""#)
        );
    }
    let complaint = |bytes: &[u8]| read(bytes, &payments(), options()).unwrap_err();
    assert!(complaint(include_bytes!("../fixtures/sheets/formulas.xlsx")).contains("has not been worked out"));
    assert!(complaint(include_bytes!("../fixtures/sheets/formulas.ods")).contains(r##"Line 3 has "#DIV/0!""##));
    assert!(complaint(&[0xd0, 0xcf, 0x11, 0xe0, 0xa1]).contains("Save it as .xlsx"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_damaged_file_is_refused_or_read_and_never_panics() {
    let text = "Payee;Amount;Due\n\"Zoë\";(1.250,50);18 Mar 2031\nTotal;−3;2031-03-18\n".as_bytes();
    for (seed, mut rng) in seeded(150) {
        let mut bytes = pick(&mut rng, &[PAYMENTS[0], PAYMENTS[1], text, text]).to_vec();
        let at = below(&mut rng, bytes.len());
        bytes.splice(at..bytes.len().min(at + below(&mut rng, 4)), random::text(&mut rng, 2).into_bytes());
        let outcome = read(bytes, &payments(), json!({ "ignoreColumns": ["Paid"] }));
        assert!(
            outcome.map_or_else(|complaint| complaint.ends_with(['.', '?']), |rows| !rows.is_empty()),
            "seed {seed}"
        );
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn any_text_comes_back_from_a_workbook_as_text() {
    let parameters = [Parameter { secret: true, ..typed("note", "") }, typed("who", "Bo")];
    for (seed, mut rng) in seeded(40) {
        let start = pick(&mut rng, &["=1+1", "@A1", "007", "12.50", "_x0041_", "<b>&", "12345678901234567890"]);
        let note = format!("{start}{}", random::text(&mut rng, 3));
        let file = write::file(SheetFormat::Xlsx, &[], &[json!({ "note": note, "who": "Ada" })]).unwrap();
        let wanted = if note == "12.50" { "12.5" } else { &note };
        assert_eq!(read(file, &parameters, json!({})).unwrap(), [format!("{wanted}|Ada")], "seed {seed}");
    }
    let csv = write::file(SheetFormat::Csv, &["a".into()], &[json!({ "b": "=A1", "a": -3.5 })]).unwrap();
    assert_eq!(String::from_utf8(csv).unwrap(), "\u{feff}a,b\r\n-3.5,'=A1\r\n");
}
