use tabroost_call::pipe;
use tabroost_cdp::emulation::SetUserAgentOverride as Agent;
use tabroost_cdp::{browser, emulation, target};
use tabroost_features::devtools::{blame, round_to, rounded};
use tabroost_page::scripts::MayLocate;
use tabroost_page::tab::Running;
use tabroost_protocol::commands::emulation::{
    Device, EmulateDevice, EmulateMedia, ResetTab, SetGeolocation, SetStealthMode, SetUserAgent, SetViewport,
};

use super::prelude::*;

const SAFARI: &str = "like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.6 Mobile/15E148 Safari/604.1";

async fn set_screen(cx: &TabCx, (width, height, density): (u32, u32, f64), mobile: bool, touch: bool) -> Result<Value> {
    let device_scale_factor = round_to(density, 4);
    let metrics =
        emulation::SetDeviceMetricsOverride { width: width.into(), height: height.into(), device_scale_factor, mobile };
    cx.tab.set(Some(metrics)).await?;
    cx.tab
        .set(touch.then_some(emulation::SetTouchEmulationEnabled { enabled: true, max_touch_points: Some(5) }))
        .await?;
    Ok(json!({ "width": width, "height": height, "deviceScaleFactor": rounded(density, 4), "mobile": mobile }))
}

fn current_agent(cx: &TabCx) -> Agent {
    cx.tab.setting().unwrap_or_default()
}

/// The User-Agent and the language share one setter, so each keeps the other.
async fn set_agent(cx: &TabCx, agent: Agent, language: String) -> Result<()> {
    let is_set = !agent.user_agent.is_empty() || !language.is_empty();
    cx.tab.set(is_set.then_some(Agent { accept_language: Some(language), ..agent })).await
}

async fn replace_agent(cx: &TabCx, agent: Agent) -> Result<()> {
    set_agent(cx, agent, current_agent(cx).accept_language.unwrap_or_default()).await
}

impl Handle for SetViewport {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let screen = (self.width, self.height, self.device_scale_factor);
        set_screen(cx, screen, self.mobile, self.has_touch.unwrap_or(self.mobile)).await.map(Output::json)
    }
}

fn apple(kind: &str, system: &str) -> Agent {
    let user_agent = format!("Mozilla/5.0 ({kind}; CPU {system} 17_6 {SAFARI}");
    Agent { user_agent, platform: Some(kind.to_owned()), ..Agent::default() }
}

fn android(model: &str) -> Agent {
    let user_agent = format!(
        "Mozilla/5.0 (Linux; Android 14; {model}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36"
    );
    let hints = emulation::UserAgentMetadata {
        brands: Some(vec![emulation::UserAgentBrandVersion {
            brand: "Chromium".to_owned(),
            version: "140".to_owned(),
        }]),
        platform: "Android".to_owned(),
        platform_version: "14".to_owned(),
        architecture: String::new(),
        model: model.to_owned(),
        mobile: true,
    };
    Agent {
        user_agent,
        platform: Some("Linux armv81".to_owned()),
        user_agent_metadata: Some(hints),
        accept_language: None,
    }
}

impl Handle for EmulateDevice {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let (phone, tablet) = (apple("iPhone", "iPhone OS"), apple("iPad", "OS"));
        let (screen, agent) = match self.device {
            Device::IPhone14 => ((390, 664, 3.0), phone),
            Device::IPhone14ProMax => ((430, 740, 3.0), phone),
            Device::IPhoneSe => ((375, 667, 2.0), phone),
            Device::IPadPro11 => ((834, 1194, 2.0), tablet),
            Device::IPadMini => ((768, 1024, 2.0), tablet),
            Device::Pixel7 => ((412, 839, 2.625), android("Pixel 7")),
            Device::GalaxyS24 => ((360, 780, 3.0), android("SM-S921U")),
            Device::Desktop1920 => ((1920, 1080, 1.0), Agent::default()),
            Device::Desktop1440 => ((1440, 900, 1.0), Agent::default()),
            Device::Desktop1366 => ((1366, 768, 1.0), Agent::default()),
        };
        let mobile = agent.platform.is_some();
        let mut result = set_screen(cx, screen, mobile, mobile).await?;
        // A desktop drops an earlier device's User-Agent, and keeps one that the caller chose.
        if mobile || current_agent(cx).platform.is_some() {
            replace_agent(cx, agent).await?;
        }
        let agent = Some(current_agent(cx).user_agent).filter(|agent| !agent.is_empty());
        (result["device"], result["userAgent"], result["hasTouch"]) =
            (self.device.as_str().into(), agent.into(), mobile.into());
        Ok(Output::json(result))
    }
}

impl Handle for SetUserAgent {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let agent = Agent { user_agent: self.user_agent.clone(), ..Agent::default() };
        replace_agent(cx, agent).await.map_err(blame("userAgent"))?;
        Ok(Output::json(json!({ "userAgent": self.user_agent })))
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
        if let Some(timezone_id) = timezone {
            let setter = (!timezone_id.is_empty()).then_some(emulation::SetTimezoneOverride { timezone_id });
            cx.tab.set(setter).await.map_err(blame("timezone"))?;
        }
        if let Some(locale) = locale {
            let setter = (!locale.is_empty()).then(|| emulation::SetLocaleOverride { locale: Some(locale.clone()) });
            cx.tab.set(setter).await.map_err(blame("locale"))?;
            set_agent(cx, current_agent(cx), locale).await?;
        }
        if let Some(rate) = cpu_slowdown {
            cx.tab.set((rate > 1.0).then(|| emulation::SetCpuThrottlingRate { rate: round_to(rate, 2) })).await?;
        }
        let before: emulation::SetEmulatedMedia = cx.tab.setting().unwrap_or_default();
        let kept_feature = |at: usize| before.features.iter().flatten().nth(at).map_or("", |feature| &feature.value);
        let kept = [before.media.as_deref().unwrap_or_default(), kept_feature(0), kept_feature(1)];
        let now: [&str; 3] = std::array::from_fn(|at| given[at].unwrap_or(kept[at]).trim_start_matches("default"));
        let features = [("prefers-color-scheme", now[1]), ("prefers-reduced-motion", now[2])]
            .map(|(name, value)| emulation::MediaFeature { name: name.to_owned(), value: value.to_owned() });
        let setter = emulation::SetEmulatedMedia { media: Some(now[0].to_owned()), features: Some(features.into()) };
        cx.tab.set((now != [""; 3]).then_some(setter)).await?;
        let [media, scheme, motion] = now.map(|value| Some(value).filter(|value| !value.is_empty()));
        Ok(Output::json(json!({
            "media": media, "colorScheme": scheme, "reducedMotion": motion,
            "locale": cx.tab.setting::<emulation::SetLocaleOverride>().and_then(|set| set.locale),
            "timezone": cx.tab.setting::<emulation::SetTimezoneOverride>().map(|set| set.timezone_id),
            "cpuSlowdown": cx.tab.setting::<emulation::SetCpuThrottlingRate>().map(|set| rounded(set.rate, 2)),
        })))
    }
}

impl Handle for SetGeolocation {
    type Cx = TabCx;

    async fn run(self, cx: &TabCx) -> Result<Output> {
        let place = match (self.latitude, self.longitude) {
            (Some(north), Some(east)) => Some(emulation::SetGeolocationOverride {
                latitude: Some(north),
                longitude: Some(east),
                accuracy: Some(round_to(self.accuracy, 3)),
            }),
            (None, None) => None,
            (Some(_), None) => return Err(Problem::invalid("longitude", "is required with latitude.")),
            (None, Some(_)) => return Err(Problem::invalid("latitude", "is required with longitude.")),
        };
        let was_set = cx.tab.is_set::<emulation::SetGeolocationOverride>();
        // The permission goes first and comes last, so that the page never gets the real place by it.
        let permit = async |setting: &str| {
            let Some(origin) = cx.page_url().map(|url| url.origin()).filter(url::Origin::is_tuple) else { return };
            let call = browser::SetPermission {
                permission: browser::PermissionDescriptor { name: "geolocation".to_owned() },
                setting: setting.to_owned(),
                origin: Some(origin.ascii_serialization()),
            };
            drop(pipe::to_tab(cx, call).await);
        };
        if was_set && place.is_none() {
            permit("prompt").await;
        }
        cx.tab.set(place.clone()).await?;
        let Some(place) = place else { return Ok(Output::json(json!({ "cleared": true }))) };
        let mut result =
            json!({ "latitude": place.latitude, "longitude": place.longitude, "accuracy": rounded(self.accuracy, 3) });
        permit("granted").await;
        let document = cx.tab.top_document().await?;
        result["permission"] = cx.tab.ask(&document, MayLocate {}).await?.into();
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
            drop(pipe::to_browser(&cx.env, target::DetachFromTarget { session_id: Some(session) }).await);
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
