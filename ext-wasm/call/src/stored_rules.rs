//! The site rules that the extension keeps: the dashboard's, and the latest of each policy file. Work that has outlived
//! its client follows the file, not the copy that it began with.

use std::cell::RefCell;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabroost_chrome::browser::Browser;
use tabroost_protocol::policy::Policy;
use tabroost_protocol::sites::SiteRules;
use tabroost_protocol::{Code, Problem, Result};

/// In the extension's local storage, which no command writes to on a caller's word.
const KEY: &str = "siteRules";
const VERSION: u32 = 1;
const MOST_FILES: usize = 50;

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    version: u32,
    dashboard: SiteRules,
    /// The policy file in the home folder.
    home_file: String,
    files: Vec<(String, SiteRules)>,
}

pub struct StoredRules {
    browser: Browser,
    stored: RefCell<Stored>,
}

impl StoredRules {
    /// Rules that cannot be read deny everything, until the person saves others.
    pub async fn load(browser: Browser) -> Self {
        let closed = || Stored {
            version: VERSION + 1,
            dashboard: SiteRules { deny: vec!["*".to_owned()], ..SiteRules::default() },
            ..Stored::default()
        };
        let stored = match browser.call("storage.local.get", json!([KEY])).await.map(|mut all| all[KEY].take()) {
            Ok(Value::Null) => Some(Stored { version: VERSION, ..Stored::default() }),
            Ok(stored) => serde_json::from_value::<Stored>(stored).ok().filter(|stored| stored.version <= VERSION),
            Err(_) => None,
        };
        Self { browser, stored: RefCell::new(stored.unwrap_or_else(closed)) }
    }

    fn save(&self) -> tabroost_chrome::debugger::Sent<serde_json::Value> {
        self.browser.call("storage.local.set", json!([{ KEY: *self.stored.borrow() }]))
    }

    pub fn dashboard(&self) -> SiteRules {
        self.stored.borrow().dashboard.clone()
    }

    pub async fn set_dashboard(&self, rules: Value) -> Result<()> {
        let refuse = |fault| Problem::new(Code::InvalidParam, format!("Nothing was saved: the form {fault}."));
        let rules: SiteRules =
            serde_json::from_value(rules).map_err(|error| refuse(format!("is damaged ({error})")))?;
        rules.check().map_err(refuse)?;
        self.stored.replace_with(|old| Stored { version: VERSION, dashboard: rules, ..std::mem::take(old) });
        self.save().await.map(drop)
    }

    /// The policy files that have site rules.
    pub fn files(&self) -> Vec<(String, SiteRules)> {
        self.stored.borrow().files.iter().filter(|(_, rules)| !rules.is_empty()).cloned().collect()
    }

    pub fn learn(&self, Policy { sites, source, .. }: &Policy, is_home: bool) {
        let mut stored = self.stored.borrow_mut();
        if is_home {
            stored.home_file.clone_from(&source.file);
        }
        let known = stored.files.iter().find(|(file, _)| *file == source.file);
        if known.map_or(sites.is_empty(), |(_, rules)| rules == sites) || stored.version > VERSION {
            return;
        }
        stored.files.retain(|(file, _)| *file != source.file);
        stored.files.insert(0, (source.file.clone(), sites.clone()));
        stored.files.truncate(MOST_FILES);
        drop(stored);
        drop(self.save());
    }

    /// `is_live` if the policy is a connected client's.
    pub(crate) fn rules_for(&self, policy: &Policy, is_live: bool) -> Vec<SiteRules> {
        let stored = self.stored.borrow();
        let file = if policy.source.file.is_empty() { &stored.home_file } else { &policy.source.file };
        let latest = stored.files.iter().find(|(other, _)| other == file && !is_live).map(|(_, rules)| rules);
        [latest.unwrap_or(&policy.sites), &stored.dashboard].into_iter().filter(|it| !it.is_empty()).cloned().collect()
    }
}
