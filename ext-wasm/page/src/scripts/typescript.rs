//! Writes the declarations of every linked crate as TypeScript.

use std::collections::BTreeMap;

pub use inventory::submit;
use ts_rs::{Config, TS, TypeVisitor};

use super::{Argument, Arity, Script};

const HEADER: &str = "// @generated from the declarations that ext-wasm/page/src/scripts/mod.rs describes\n";
/// What `ts-rs` calls a `Value`.
const ANY_JSON: &str = "JsonValue";

pub struct Declaration(pub fn(&mut Declared));

inventory::collect!(Declaration);

pub struct Declared {
    config: Config,
    types: BTreeMap<String, String>,
    functions: BTreeMap<Script, BTreeMap<&'static str, String>>,
    flags: BTreeMap<&'static str, String>,
}

fn camel_case(snake: &str) -> String {
    let lower = snake.to_lowercase();
    let (first, rest) = lower.split_once('_').unwrap_or((&lower, ""));
    rest.split('_').fold(first.to_owned(), |name, word| name + &capitalised(word))
}

fn capitalised(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

fn comment(lines: &[&str]) -> String {
    if lines.is_empty() { String::new() } else { format!("  /**{} */\n", lines.concat()) }
}

impl TypeVisitor for Declared {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        // Only a type that is declared by name has a path.
        let Some(name) = T::output_path().map(|_| T::ident(&self.config)).filter(|name| name != ANY_JSON) else {
            return;
        };
        let text = format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        match self.types.insert(name.clone(), text.clone()) {
            Some(other) => assert!(other == text, "Two types are called {name}. Use ts(rename)."),
            None => T::visit_dependencies(self),
        }
    }
}

impl Declared {
    /// Also declares the types that it is made of.
    pub fn name<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&self.config)
    }

    pub fn parameter<T: TS + Argument + 'static>(&mut self, field: &str) -> String {
        let (name, kind) = (camel_case(field), self.name::<T>());
        match T::ARITY {
            Arity::One => format!("{name}: {kind}"),
            Arity::Optional => format!("{name}?: {kind}"),
            Arity::Rest => format!("...{name}: {kind}"),
        }
    }

    pub fn function(&mut self, script: Script, name: &'static str, doc: &[&str], parameters: &[String], reply: &str) {
        let reply = if reply == "null" { "void" } else { reply };
        let text = format!("{}  {name}: ({}) => Awaitable<{reply}>;\n", comment(doc), parameters.join(", "));
        assert!(self.functions.entry(script).or_default().insert(name, text).is_none(), "{name} is declared twice.");
    }

    pub fn flags(&mut self, name: &'static str, flags: &[(&[&str], &str, u32)]) {
        let lines =
            flags.iter().map(|(doc, flag, place)| format!("{}  {}: 1 << {place},\n", comment(doc), camel_case(flag)));
        self.flags.insert(name, format!("\nexport const {name} = {{\n{}}} as const;\n", lines.collect::<String>()));
    }
}

/// Each file's name and text.
pub fn files() -> [(&'static str, String); 3] {
    let (types, functions, flags) = Default::default();
    let mut all = Declared { config: Config::new().with_large_int("number"), types, functions, flags };
    inventory::iter::<Declaration>().for_each(|declaration| declaration.0(&mut all));

    let mut types = format!("{HEADER}\ntype Awaitable<T> = T | Promise<T>;\n");
    types.extend(all.types.into_values());
    let mut checks =
        format!("{HEADER}// Only for tsc, which fails here if a script's exports differ from their declarations.\n");
    checks += "\nimport type * as declared from './page-types';\n\n";
    for (script, functions) in all.functions {
        let (folder, are_exports) = match script {
            Script::Collector => ("collector", false),
            Script::Operations(folder) => (folder, false),
            Script::Isolated(folder) | Script::Main(folder) => (folder, true),
        };
        let name = format!("{}Functions", capitalised(folder));
        types += &format!("\nexport interface {name} {{\n{}}}\n", functions.into_values().collect::<String>());
        if are_exports {
            checks += &format!("({{}}) as typeof import('../page/{folder}/main') satisfies declared.{name};\n");
        }
    }
    let types = types.replace(ANY_JSON, "unknown").lines().map(|line| line.trim_end().to_owned() + "\n").collect();
    let flags = all.flags.into_values().fold(HEADER.to_owned(), |file, flags| file + &flags);
    [("page-types.ts", types), ("page-checks.ts", checks), ("page-flags.ts", flags)]
}
