use tabroost_call::pipe;
use tabroost_features::devtools::{blame, rounded};
use tabroost_page::tab::{Running, World};
use tabroost_protocol::commands::emulation::{
    Device, EmulateDevice, EmulateMedia, ResetTab, SetGeolocation, SetStealthMode, SetUserAgent, SetViewport,
};

use super::prelude::*;

const METRICS: &str = "Emulation.setDeviceMetricsOverride";
const AGENT: &str = "Emulation.setUserAgentOverride";
const MEDIA: &str = "Emulation.setEmulatedMedia";
const SAFARI: &str = "like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.6 Mobile/15E148 Safari/604.1";

async fn set_screen(cx: &TabCx, (width, height, density): (u32, u32, f64), mobile: bool, touch: bool) -> Result<Value> {
    let metrics =
        json!({ "width": width, "height": height, "deviceScaleFactor": rounded(density, 4), "mobile": mobile });
    cx.tab.set(METRICS, Some(metrics.clone())).await?;
    cx.tab
        .set("Emulation.setTouchEmulationEnabled", touch.then(|| json!({ "enabled": true, "maxTouchPoints": 5 })))
        .await?;
    Ok(metrics)
}

/// The User-Agent and the language share one setter, so each keeps the other.
async fn set_agent(cx: &TabCx, mut agent: Value, language: &str) -> Result<()> {
    agent["userAgent"] = agent.text("userAgent").into();
    agent["acceptLanguage"] = language.into();
    let is_set = agent["userAgent"] != "" || !language.is_empty();
    cx.tab.set(AGENT, is_set.then_some(agent)).await
}

async fn replace_agent(cx: &TabCx, agent: Value) -> Result<()> {
    set_agent(cx, agent, cx.tab.setting(AGENT).text("acceptLanguage")).await
}

impl Handle for SetViewport {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let screen = (self.width, self.height, self.device_scale_factor);
        set_screen(cx, screen, self.mobile, self.has_touch.unwrap_or(self.mobile)).await.map(Output::json)
    }
}

fn android(model: &str) -> Value {
    let text = format!(
        "Mozilla/5.0 (Linux; Android 14; {model}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36"
    );
    let brands = json!([{ "brand": "Chromium", "version": "140" }]);
    let hints = json!({ "brands": brands, "platform": "Android", "platformVersion": "14", "architecture": "", "model": model, "mobile": true });
    json!({ "userAgent": text, "platform": "Linux armv81", "userAgentMetadata": hints })
}

impl Handle for EmulateDevice {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let apple = |kind: &str, system: &str| json!({ "userAgent": format!("Mozilla/5.0 ({kind}; CPU {system} 17_6 {SAFARI}"), "platform": kind });
        let (phone, tablet) = (apple("iPhone", "iPhone OS"), apple("iPad", "OS"));
        let (screen, agent) = match self.device {
            Device::IPhone14 => ((390, 664, 3.0), phone),
            Device::IPhone14ProMax => ((430, 740, 3.0), phone),
            Device::IPhoneSe => ((375, 667, 2.0), phone),
            Device::IPadPro11 => ((834, 1194, 2.0), tablet),
            Device::IPadMini => ((768, 1024, 2.0), tablet),
            Device::Pixel7 => ((412, 839, 2.625), android("Pixel 7")),
            Device::GalaxyS24 => ((360, 780, 3.0), android("SM-S921U")),
            Device::Desktop1920 => ((1920, 1080, 1.0), Value::Null),
            Device::Desktop1440 => ((1440, 900, 1.0), Value::Null),
            Device::Desktop1366 => ((1366, 768, 1.0), Value::Null),
        };
        let mobile = !agent.is_null();
        let mut result = set_screen(cx, screen, mobile, mobile).await?;
        // A desktop drops an earlier device's User-Agent, and keeps one that the caller chose.
        if mobile || cx.tab.setting(AGENT).get("platform").is_some() {
            replace_agent(cx, agent).await?;
        }
        let agent = Some(cx.tab.setting(AGENT)["userAgent"].take()).filter(|agent| agent != "");
        (result["device"], result["userAgent"], result["hasTouch"]) =
            (self.device.as_str().into(), agent.into(), mobile.into());
        Ok(Output::json(result))
    }
}

impl Handle for SetUserAgent {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let agent = json!({ "userAgent": self.user_agent });
        replace_agent(cx, agent.clone()).await.map_err(blame("userAgent"))?;
        Ok(Output::json(agent))
    }
}

impl Handle for EmulateMedia {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let Self { media, color_scheme, reduced_motion, mut locale, mut timezone, mut cpu_slowdown } = self;
        let mut given =
            [media.map(|it| it.as_str()), color_scheme.map(|it| it.as_str()), reduced_motion.map(|it| it.as_str())];
        if given == [None; 3] && locale.is_none() && timezone.is_none() && cpu_slowdown.is_none() {
            (given, locale, timezone, cpu_slowdown) =
                ([Some("default"); 3], Some(String::new()), Some(String::new()), Some(1.0));
        }
        let is_tag = |tag: &String| {
            tag.is_empty()
                || tag
                    .split('-')
                    .all(|part| (1..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric()))
        };
        if !locale.iter().all(is_tag) {
            return Err(Problem::invalid("locale", "must be a language tag, such as de-DE."));
        }
        if let Some(zone) = timezone {
            let params = (!zone.is_empty()).then(|| json!({ "timezoneId": zone }));
            cx.tab.set("Emulation.setTimezoneOverride", params).await.map_err(blame("timezone"))?;
        }
        if let Some(locale) = locale {
            let params = (!locale.is_empty()).then(|| json!({ "locale": locale }));
            cx.tab.set("Emulation.setLocaleOverride", params).await.map_err(blame("locale"))?;
            set_agent(cx, cx.tab.setting(AGENT), &locale).await?;
        }
        if let Some(rate) = cpu_slowdown {
            cx.tab
                .set("Emulation.setCPUThrottlingRate", (rate > 1.0).then(|| json!({ "rate": rounded(rate, 2) })))
                .await?;
        }
        let before = cx.tab.setting(MEDIA);
        let kept = [before.text("media"), before["features"][0].text("value"), before["features"][1].text("value")];
        let now: [&str; 3] = std::array::from_fn(|at| given[at].unwrap_or(kept[at]).trim_start_matches("default"));
        let features = json!([{ "name": "prefers-color-scheme", "value": now[1] }, { "name": "prefers-reduced-motion", "value": now[2] }]);
        cx.tab.set(MEDIA, (now != [""; 3]).then(|| json!({ "media": now[0], "features": features }))).await?;
        let [media, scheme, motion] = now.map(|value| Some(value).filter(|value| !value.is_empty()));
        Ok(Output::json(json!({
            "media": media, "colorScheme": scheme, "reducedMotion": motion,
            "locale": cx.tab.setting("Emulation.setLocaleOverride")["locale"],
            "timezone": cx.tab.setting("Emulation.setTimezoneOverride")["timezoneId"],
            "cpuSlowdown": cx.tab.setting("Emulation.setCPUThrottlingRate")["rate"],
        })))
    }
}

impl Handle for SetGeolocation {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let place = match (self.latitude, self.longitude) {
            (Some(north), Some(east)) => {
                Some(json!({ "latitude": north, "longitude": east, "accuracy": rounded(self.accuracy, 3) }))
            }
            (None, None) => None,
            (Some(_), None) => return Err(Problem::invalid("longitude", "is required with latitude.")),
            (None, Some(_)) => return Err(Problem::invalid("latitude", "is required with longitude.")),
        };
        let was_set = !cx.tab.setting("Emulation.setGeolocationOverride").is_null();
        // The permission goes first and comes last, so that the page never gets the real place by it.
        let permit = async |setting: &str| {
            let Some(origin) = cx.page_url().map(|url| url.origin()).filter(url::Origin::is_tuple) else { return };
            let params = json!({ "permission": { "name": "geolocation" }, "setting": setting, "origin": origin.ascii_serialization() });
            drop(pipe::to_tab(cx, "Browser.setPermission", params).await);
        };
        if was_set && place.is_none() {
            permit("prompt").await;
        }
        cx.tab.set("Emulation.setGeolocationOverride", place.clone()).await?;
        let Some(mut result) = place else { return Ok(Output::json(json!({ "cleared": true }))) };
        permit("granted").await;
        let document = cx.tab.top_document().await?;
        result["permission"] = cx.tab.run_script(&document, World::Isolated, "inspect", "mayLocate", json!([])).await?;
        if result["permission"] != "granted" {
            result["note"] = "The page gets this place once the person allows it to ask. In a launched browser, call again on the page.".into();
        }
        Ok(Output::json(result))
    }
}

impl Handle for SetStealthMode {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        cx.tab.remove_script("stealth").await;
        if self.enabled {
            cx.tab.add_script("stealth", format!("({}).install()", cx.tab.script("stealth").await?), true).await?;
        }
        Ok(Output::json(json!({ "stealthEnabled": self.enabled })))
    }
}

impl Handle for ResetTab {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (is_raw, pipe_session) = (cx.tab.is_running(Running::Raw), cx.tab.overrides().pipe_session.clone());
        if let Some(session) = pipe_session {
            drop(pipe::to_browser(&cx.env, "Target.detachFromTarget", json!({ "sessionId": session })).await);
        }
        cx.tab.take_off_hooks(None);
        let undone = cx.tab.reset().await?;
        // Only detaching undoes whatever raw commands may have set.
        if is_raw {
            cx.env.tabs.detach(cx.tab.id);
            cx.in_tab(cx.tab.id).await?;
        }
        Ok(Output::json(json!({ "undone": undone, "reattached": is_raw })))
    }
}
