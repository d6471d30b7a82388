//! This browser profile's id, and the name that the person gives it.

use serde::{Deserialize, Serialize};
use tabroost_base::ports::Ports;
use tabroost_base::store::Write;
use tabroost_protocol::wire::ProfileTag;
use tabroost_protocol::{Problem, Result};

const KEY: &str = "profile";
const VERSION: u32 = 1;
const MAX_NAME_CHARS: usize = 60;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(flatten)]
    tag: ProfileTag,
}

fn save(ports: &Ports, tag: &ProfileTag) -> impl Future<Output = Result<()>> + use<> {
    let written = ports.store.write(vec![Write::put(KEY, &Stored { version: VERSION, tag: tag.clone() })]);
    async { Ok(written.await?) }
}

pub async fn load(ports: &Ports) -> Result<ProfileTag> {
    if let Some(stored) = ports.store.load::<Stored>(KEY, VERSION).await? {
        return Ok(stored.tag);
    }
    let tag = ProfileTag { id: ports.uuid(), name: None };
    let saved = save(ports, &tag);
    // A new browser's first call need not wait for the disk.
    ports.spawn(async { drop(saved.await) });
    Ok(tag)
}

pub async fn rename(ports: &Ports, name: &str) -> Result<ProfileTag> {
    let name = name.trim();
    if name.chars().count() > MAX_NAME_CHARS || name.contains(char::is_control) {
        return Err(Problem::invalid("name", format!("must be one line of at most {MAX_NAME_CHARS} characters.")));
    }
    let tag = ProfileTag { name: (!name.is_empty()).then(|| name.to_owned()), ..load(ports).await? };
    save(ports, &tag).await?;
    Ok(tag)
}
