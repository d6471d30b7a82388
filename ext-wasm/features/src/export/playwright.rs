//! A routine as a Playwright script.

use tabroost_base::text::{collapse, portable};

use super::playwright_flow::Writer;
use super::{Export, key_name, literal};
use crate::routine::{Routine, Step};
use crate::steps::action::{Action, Target};
use crate::steps::template::{Piece, names, pieces, placeholder};

const HELPERS: &str = include_str!("scripts/playwright.mjs");

pub fn export(routine: &Routine) -> Export {
    let declared = routine.params.iter().map(|param| {
        format!("    {},\n", literal([&param.name].into_iter().chain(&param.default).collect::<Vec<_>>()))
    });
    let mut writer = Writer { routine, lost: Vec::new(), unchecked: Vec::new() };
    let mut steps = writer.block(&routine.steps, "");
    if !writer.lost.is_empty() {
        // Half a task is worse than none.
        let refusal = format!("{} Write them by hand, and remove this line.", writer.lost.join(" "));
        steps = format!("  throw new Error({});\n{steps}", literal(refusal));
    }
    let content = format!(
        "// {title}\n\
         // Run it with `node FILE.mjs [name=value ...]`, or import `run`. Optional settings: CHROME, HEADED, STORAGE_STATE.\n\n\
         export async function run(page, given = {{}}) {{\n  \
           const params = withDefaults(given, [\n{declared}  ]);\n  \
           params.today ??= new Date().toLocaleDateString(\"sv\");\n  \
           const tabs = [page];\n  \
           const outputs = {{}};\n\n{steps}  \
           return outputs;\n\
         }}\n\n{HELPERS}\nconst checkHost = {host_check}\nconst read = {read}\n{values}\nawait main(run);\n",
        host_check = include_str!("scripts/host.js"),
        read = include_str!("scripts/read.js"),
        title = portable(&collapse(&format!("{} {}", routine.name, routine.description))),
        declared = declared.collect::<String>(),
        values = include_str!("scripts/values.js"),
    );
    Export { content, warnings: [writer.lost, writer.unchecked].concat() }
}

/// A template as an expression.
pub(super) fn text(template: &str) -> String {
    let spell = |piece| match piece {
        Piece::Text(text) => literal(text),
        Piece::Param(name) if name.contains('.') => format!("String(lookUp(params, {}))", literal(name)),
        Piece::Param(name) if name.is_ascii() && !name.starts_with(char::is_numeric) => format!("params.{name}"),
        Piece::Param(name) => format!("params[{}]", literal(name)),
    };
    let parts: Vec<_> = pieces(template).into_iter().map(spell).collect();
    if parts.is_empty() { literal("") } else { parts.join(" + ") }
}

fn texts<'a>(templates: impl IntoIterator<Item = &'a String>) -> String {
    templates.into_iter().map(|template| text(template)).collect::<Vec<_>>().join(", ")
}

/// An expression for the one element. Where it has a name, no locator finds it without that name, except a field's own
/// attribute: Playwright does not take the text beside a field for its label.
fn element(page: &str, target: &Target, is_field: bool) -> String {
    let root = match target.frame.as_str() {
        "" => page.to_owned(),
        url => format!("(await frame({page}, {}))", text(url)),
    };
    let (name, role) =
        (text(target.name()), Some(target.role.as_str()).filter(|role| !matches!(*role, "" | "generic")));
    let located = target.locators.rails().next().map(|(rail, selector)| {
        format!("{root}.locator({})", text(&format!("{}{selector}", if rail == "xpath" { "xpath=" } else { "" })))
    });
    let meanings = match (role.map(literal), target.name().is_empty()) {
        (Some(role), false) => vec![
            format!("{root}.getByRole({role}, {{ name: {name}, exact: true }})"),
            format!("{root}.{}({name}, {{ exact: true }})", if is_field { "getByLabel" } else { "getByText" }),
        ],
        (None, false) => ["getByText", "getByLabel"].map(|by| format!("{root}.{by}({name}, {{ exact: true }})")).into(),
        (role, true) => role.map(|role| format!("{root}.getByRole({role})")).into_iter().collect(),
    };
    let mut candidates = Vec::new();
    if !target.row.is_empty() && !meanings.is_empty() {
        let control = meanings.into_iter().reduce(|all, next| format!("{all}.or({next})")).unwrap_or_default();
        candidates.push(format!("inRow({root}, {control}, {})", texts(&target.row)));
    } else if !target.name().is_empty() {
        candidates.push(meanings[0].clone());
        candidates.extend(
            located.iter().map(|located| format!("{located}.filter({{ hasText: {name} }})")).filter(|_| !is_field),
        );
        candidates.extend(meanings.into_iter().skip(1).filter(|_| is_field || located.is_none()));
        // A suggestion says more than what was typed to get it.
        let typed = names(target.name()).next().filter(|_| role == Some("option"));
        candidates.extend(
            typed.map(|typed| format!("{root}.getByRole(\"option\", {{ name: {} }})", text(&placeholder(typed)))),
        );
    } else {
        candidates.extend(located.clone().or(meanings.into_iter().next()));
    }
    let is_fixed = target.row.iter().chain(&target.name).all(|text| names(text).next().is_none());
    let is_own = target.locators.attribute.is_some() || target.row.is_empty();
    candidates.extend(located.filter(|located| is_field && is_fixed && is_own && !candidates.contains(located)));
    format!("(await one({}))", candidates.join(", "))
}

fn action(page: &str, action: &Action, host: Option<&str>) -> Option<String> {
    let on_host = |found: String| host.map_or(found.clone(), |host| format!("(await onHost({found}, {}))", text(host)));
    let control = |target: &Target| on_host(element(page, target, false));
    let field = |target: &Target| on_host(element(page, target, true));
    let output = |name: &str| format!("outputs[{}] =", text(name));
    // Its recorded place would be another record's.
    let is_unsaid = |target: &Target| !target.column.is_empty() || !target.after.is_empty() || target.frame == "*";
    if action.targets().any(is_unsaid) {
        return None;
    }
    let text_of = |target: &Target| match target.role.as_str() {
        "textbox" | "searchbox" | "spinbutton" | "combobox" => format!("(await {}.inputValue()).trim()", field(target)),
        _ => format!("await {}.evaluate(read, false)", control(target)),
    };
    Some(match action {
        Action::Navigate { url } => format!("await {page}.goto({})", text(url)),
        Action::Back {} => format!("await {page}.goBack()"),
        Action::Forward {} => format!("await {page}.goForward()"),
        Action::Reload {} => format!("await {page}.reload()"),
        Action::Click { target, button: None, modifiers } if modifiers.is_empty() && target.offset.is_none() => {
            format!("await {}.click()", control(target))
        }
        Action::Click { target, button, modifiers } => {
            let held: Vec<_> = modifiers.iter().map(|key| key_name(key)).collect();
            let button = literal(button.as_deref().unwrap_or("left"));
            let position = target.offset.map(|[x, y]| format!(", position: {{ x: {x}, y: {y} }}")).unwrap_or_default();
            format!("await {}.click({{ button: {button}, modifiers: {}{position} }})", control(target), literal(held))
        }
        Action::DoubleClick { target } => format!("await {}.dblclick()", control(target)),
        Action::Hover { target } => format!("await {}.hover()", control(target)),
        // A handle, unlike a locator, is not looked for again on whatever page comes next.
        Action::Fill { target, value } if host.is_some() => {
            let found = element(page, target, true);
            format!("await {}.fill({})", on_host(format!("await {found}.elementHandle()")), text(value))
        }
        Action::Fill { target, value } => format!("await {}.fill({})", field(target), text(value)),
        Action::Select { target, values } => format!("await choose({}, [{}])", field(target), texts(values)),
        Action::Edit { target, value, at, replacing, markup: false } => {
            format!("await edit({}, {}, {}, {})", field(target), literal(at), text(replacing), text(value))
        }
        Action::Copy { target, output: name, between, is_private } => {
            let place = if *is_private { format!("params[{}] =", literal(name)) } else { output(name) };
            format!("{place} textBetween({}, {})", text_of(target), texts(&between.clone().unwrap_or_default()))
        }
        Action::Check { target, value } => format!("await {}.setChecked(isTrue({}))", field(target), text(value)),
        Action::Press { target: Some(target), key } => format!("await {}.press({})", field(target), text(key)),
        Action::Press { target: None, key } => {
            let check = host.map(|host| format!("await onHost({page}.locator(\":root\"), {}); ", text(host)));
            format!("{}await {page}.keyboard.press({})", check.unwrap_or_default(), text(key))
        }
        Action::Upload { target, files } => {
            // A file input is often hidden behind a button.
            let hidden = target.locators.attribute.as_ref().filter(|_| target.frame.is_empty());
            let input =
                hidden.map_or_else(|| field(target), |selector| on_host(format!("{page}.locator({})", text(selector))));
            format!("await upload({input}, [{}])", texts(files))
        }
        Action::Drag { target, to } => format!("await {}.dragTo({})", control(target), control(to)),
        Action::Dialog { .. } => "undefined".to_owned(),
        Action::Handover { reason, .. } => format!("{{ console.log({}); await {page}.pause(); }}", text(reason)),
        Action::Wait { target } => format!("await {}.waitFor()", control(target)),
        Action::ReadText { target, output: name } => format!("{} {}", output(name), text_of(target)),
        Action::ReadTable { target, output: name } => {
            format!("{} await {}.evaluate(read, true)", output(name), field(target))
        }
        Action::Evaluate { expression, output: name } => {
            format!("{} await {page}.evaluate({})", name.as_deref().map(output).unwrap_or_default(), text(expression))
        }
        _ => return None,
    })
}

/// `None` if the step cannot be said in a script.
pub(super) fn statement(step: &Step, dialogs: &[Step]) -> Option<String> {
    let page = if step.tab == 0 { "page".to_owned() } else { format!("tabs[{}]", step.tab) };
    let expects = || [step].into_iter().chain(dialogs).map(|step| &step.expect);
    let answers = dialogs.iter().filter_map(|dialog| {
        let Action::Dialog { accept, value, message } = &dialog.action else { return None };
        let value = value.as_deref().map(|value| format!(", value: {}", text(value)));
        Some(format!("{{ message: {}, accept: {accept}{} }}", text(message), value.unwrap_or_default()))
    });
    let list = |key: &str, items: String| (!items.is_empty()).then(|| format!("{key}: [{items}]"));
    let opens_tab = expects().any(|expect| expect.opens_tab);
    let effects = [
        list("requests", texts(expects().flat_map(|expect| &expect.requests))),
        expects().filter_map(|expect| expect.path.as_deref()).next_back().map(|path| format!("path: {}", text(path))),
        list("shows", texts(expects().flat_map(|expect| &expect.shows))),
        opens_tab.then(|| "opensTab: true".to_owned()),
        list("dialogs", answers.collect::<Vec<_>>().join(", ")),
    ];
    let effects = effects.into_iter().flatten().collect::<Vec<_>>().join(", ");

    let mut code = action(&page, &step.action, step.expect.host.as_deref())?.trim_start().to_owned();
    if !effects.is_empty() {
        code = format!("await expecting({page}, {{ {effects} }}, async () => {{\n    {code};\n  }})");
    }
    if opens_tab {
        code = format!("tabs.push({code})");
    }
    Some(match step.optional {
        true => format!(
            "try {{\n    {code};\n  }} catch (error) {{\n    if (!error.message.startsWith(\"No single\")) throw error;\n  }}"
        ),
        false => code + ";",
    })
}
