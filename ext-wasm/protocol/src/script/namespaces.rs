//! The parts of `smart` that exist only on pages built with a framework.

use crate::spelling::nearest;
use crate::{Problem, Result};

#[derive(Debug)]
pub struct Namespace {
    pub name: &'static str,
    /// It exists when one of these is detected.
    pub frameworks: &'static [&'static str],
    /// They take no arguments, and answer `{result, type}`.
    pub methods: &'static [&'static str],
}

const fn namespace(
    name: &'static str,
    frameworks: &'static [&'static str],
    methods: &'static [&'static str],
) -> Namespace {
    Namespace { name, frameworks, methods }
}

pub const NAMESPACES: &[Namespace] = &[
    namespace("react", &["React"], &["getVersion", "getRootCount", "hasProfiler", "isHookInstalled"]),
    namespace("vue", &["Vue.js"], &["getVersion", "getAppCount", "getConfig", "isDevMode"]),
    namespace("angular", &["Angular"], &["getVersion", "isDebugMode", "isIvy", "getRootCount", "getState"]),
    namespace("svelte", &["Svelte"], &["getVersion", "getMeta", "isDetected"]),
    namespace("redux", &["React", "Angular", "Vue.js"], &["isInstalled", "getStoreState"]),
    namespace("alpine", &["Alpine.js"], &["getVersion", "getStoreKeys", "getComponentCount"]),
    namespace("nextjs", &["Next.js"], &["getData", "getRouter", "getSSRMode", "getRouteManifest"]),
    namespace("nuxt", &["Nuxt"], &["getData", "getConfig", "isSSR"]),
    namespace("remix", &["Remix"], &["getContext", "getRouteData"]),
    namespace("gatsby", &["Gatsby"], &["getData", "getPageData"]),
    namespace("shopify", &["Shopify"], &["getShop", "getCart"]),
    namespace("wordpress", &["WordPress"], &["isWP", "getRestUrl", "getPlugins"]),
    namespace("woocommerce", &["WooCommerce"], &["getParams"]),
    namespace("laravel", &["Laravel"], &["getCSRF"]),
    namespace("django", &["Django"], &["getCSRF"]),
    namespace("drupal", &["Drupal"], &["getSettings"]),
    namespace("jquery", &["jQuery"], &["getVersion"]),
];

/// The namespace, if it has that method.
pub fn find(name: &str, method: &str) -> Result<&'static Namespace> {
    let names = || NAMESPACES.iter().map(|namespace| namespace.name);
    let namespace = NAMESPACES.iter().find(|namespace| namespace.name == name).ok_or_else(|| {
        let near = nearest(name, names());
        let known = if near.is_empty() { names().collect() } else { near };
        Problem::invalid("namespace", format!("is not known. Use one of: {}.", known.join(", ")))
    })?;
    if !namespace.methods.contains(&method) {
        let known = namespace.methods.join(", ");
        return Err(Problem::invalid("method", format!("is not in {name}. Use one of: {known}.")));
    }
    Ok(namespace)
}
