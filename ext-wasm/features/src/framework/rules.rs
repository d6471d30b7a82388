//! The frameworks that are known, most telling first: meta-frameworks, core frameworks, platforms, libraries.

use super::clue::Clue;
use super::clue::Clue::{Asset, Class, Cookie, Dom, Generator, Global, Header, Property};

pub struct Rule {
    pub name: &'static str,
    /// Any one gives high confidence. The first that leads to a version gives it.
    pub sure: &'static [Clue],
    /// Any one gives medium confidence.
    pub likely: &'static [Clue],
    /// What a meta-framework is built on.
    pub parent: Option<&'static str>,
    /// Text that stands beside the version in a bundle, for frameworks that tell it nowhere else.
    pub version_anchor: Option<&'static str>,
}

const fn rule(name: &'static str, sure: &'static [Clue], likely: &'static [Clue]) -> Rule {
    Rule { name, sure, likely, parent: None, version_anchor: None }
}

impl Rule {
    const fn built_on(self, parent: &'static str) -> Self {
        Self { parent: Some(parent), ..self }
    }

    const fn version_beside(self, anchor: &'static str) -> Self {
        Self { version_anchor: Some(anchor), ..self }
    }
}

pub const RULES: &[Rule] = &[
    rule(
        "Next.js",
        &[
            Global("next.version"),
            Global("__NEXT_DATA__"),
            Global("__next_f"),
            Dom("script#__NEXT_DATA__"),
            Header("x-powered-by", "next.js"),
        ],
        &[Asset("/_next/static/")],
    )
    .built_on("React"),
    rule("Remix", &[Global("__remixContext"), Global("__remixManifest")], &[]).built_on("React"),
    rule("Gatsby", &[Generator("Gatsby"), Dom("#___gatsby"), Global("___loader")], &[]).built_on("React"),
    rule(
        "Nuxt",
        &[
            Property("__vue_app__.$nuxt.versions.nuxt"),
            Global("__NUXT__"),
            Global("$nuxt"),
            Global("useNuxtApp"),
            Dom("script#__NUXT_DATA__"),
        ],
        &[Asset("/_nuxt/")],
    )
    .built_on("Vue.js"),
    rule("Gridsome", &[Generator("Gridsome")], &[]).built_on("Vue.js"),
    rule("VuePress", &[Generator("VuePress"), Global("__VUEPRESS__.version"), Global("__VUEPRESS_VERSION__")], &[])
        .built_on("Vue.js"),
    rule(
        "SvelteKit",
        &[Global("__sveltekit_*"), Dom("#svelte-announcer"), Header("x-sveltekit-page", "")],
        &[Asset("/_app/immutable/"), Dom("[data-sveltekit-preload-data]")],
    )
    .built_on("Svelte"),
    rule(
        "Hydrogen",
        &[Header("powered-by", "hydrogen"), Global("__HYDROGEN__"), Generator("Hydrogen")],
        &[Asset("cdn.shopify.com/oxygen")],
    )
    .built_on("Shopify"),
    rule(
        "React",
        &[
            Property("__reactContainer$*"),
            Property("__reactFiber$*"),
            Property("__reactInternalInstance$*"),
            Property("_reactRootContainer"),
            Global("React.version"),
            Global("__REACT_DEVTOOLS_GLOBAL_HOOK__.renderers.0.version"),
        ],
        &[Dom("[data-reactroot]")],
    )
    .version_beside("rendererPackageName:"),
    rule(
        "Vue.js",
        &[
            Property("__vue_app__.version"),
            Property("__vue__.$options._base.version"),
            Property("__vue__"),
            Global("Vue.version"),
            Global("__VUE__"),
        ],
        &[Dom("[data-v-app]"), Dom("[data-server-rendered=true]")],
    ),
    rule(
        "Angular",
        &[
            Dom("[ng-version]@ng-version"),
            Property("__ngContext__"),
            Global("getAllAngularRootElements"),
            Global("angular.version.full"),
        ],
        &[],
    ),
    rule("Svelte", &[Global("__svelte.v.0"), Property("__svelte_meta")], &[Class("^svelte-(?=.*\\d)[a-z0-9]{5,8}$")]),
    rule("Astro", &[Generator("Astro"), Dom("astro-island")], &[Asset("/_astro/")]),
    rule("Qwik", &[Dom("[q\\:version]@q:version"), Dom("[q\\:container]")], &[]),
    rule("SolidJS", &[Property("_$DX_DELEGATE"), Global("_$HY"), Global("Solid$$")], &[Property("$$click")]),
    rule("Lit", &[Global("litHtmlVersions.0"), Global("litElementVersions"), Property("_$litPart$")], &[]),
    rule("Preact", &[Property("__k.__k"), Property("__preactattr_"), Global("preact.h")], &[]),
    rule(
        "WordPress",
        &[Generator("WordPress"), Dom("link[rel='https://api.w.org/']"), Asset("/wp-includes/")],
        &[Asset("/wp-content/")],
    ),
    rule("Webflow", &[Generator("Webflow"), Dom("html[data-wf-site]"), Global("Webflow")], &[]),
    rule(
        "Shopify",
        &[Global("Shopify.shop"), Header("x-shopid", ""), Header("powered-by", "shopify")],
        &[Asset("cdn.shopify.com/"), Asset("/cdn/shop/"), Cookie("_shopify_")],
    ),
    rule(
        "WooCommerce",
        &[
            Generator("WooCommerce"),
            Global("woocommerce_params"),
            Global("wc_add_to_cart_params"),
            Asset("/plugins/woocommerce/"),
        ],
        &[Dom("body.woocommerce")],
    ),
    rule(
        "Squarespace",
        &[Global("Static.SQUARESPACE_CONTEXT"), Header("server", "squarespace")],
        &[Asset(".squarespace.com/")],
    ),
    rule(
        "Wix",
        &[Generator("Wix.com"), Global("wixBiSession"), Header("x-wix-request-id", "")],
        &[Asset("static.parastorage.com/")],
    ),
    rule("Framer", &[Generator("Framer"), Dom("[data-framer-hydrate-v2]")], &[Asset("framerusercontent.com/sites/")]),
    rule(
        "Drupal",
        &[Generator("Drupal"), Global("Drupal.behaviors"), Global("drupalSettings"), Header("x-generator", "drupal")],
        &[Dom("[data-drupal-selector]")],
    ),
    rule(
        "Magento",
        &[Dom("script[type='text/x-magento-init']"), Global("Mage.Cookies"), Dom("[data-mage-init]")],
        &[Cookie("mage-cache-")],
    ),
    rule("Joomla", &[Generator("Joomla!"), Global("Joomla"), Dom("script.joomla-script-options")], &[]),
    rule("Ghost", &[Generator("Ghost"), Dom("script[data-ghost]")], &[]),
    rule(
        "Bubble",
        &[Global("bubble_page_load_id"), Global("_bubble_page_load_data"), Header("x-bubble-perf", "")],
        &[],
    ),
    rule(
        "Carrd",
        &[Generator("Carrd")],
        &[Dom("link[rel=canonical][href*='.carrd.co']"), Dom("meta[property='og:url'][content*='.carrd.co']")],
    ),
    rule(
        "GoDaddy",
        &[Generator("Starfield Technologies"), Generator("Go Daddy"), Generator("GoDaddy")],
        &[Asset("img1.wsimg.com/blobby/")],
    ),
    rule("Tilda", &[Dom("#allrecords[data-tilda-project-id]")], &[Asset(".tildacdn.")]),
    rule(
        "Duda",
        &[Global("dmAPI"), Global("Parameters.SiteAlias")],
        &[Asset(".cdn-website.com/"), Asset(".multiscreensite.com/")],
    ),
    rule("Weebly", &[Global("_W.configDomain")], &[Asset(".editmysite.com/")]),
    rule(
        "BigCommerce",
        &[Global("BCData"), Dom("meta[name=platform][content^=bigcommerce]")],
        &[Asset(".bigcommerce.com/s-")],
    ),
    rule(
        "PrestaShop",
        &[Generator("PrestaShop"), Global("prestashop"), Header("powered-by", "prestashop")],
        &[Cookie("PrestaShop-")],
    ),
    rule("OpenCart", &[Asset("catalog/view/theme/"), Cookie("OCSESSID")], &[Asset("catalog/view/javascript/")]),
    rule(
        "Laravel",
        &[Cookie("laravel_session"), Cookie("laravel-session"), Global("Laravel"), Global("Livewire")],
        &[Dom("form input[type=hidden][name=_token]")],
    ),
    rule(
        "Django",
        &[Dom("input[name=csrfmiddlewaretoken]"), Global("__admin_media_prefix__")],
        &[Cookie("csrftoken"), Cookie("django_language")],
    ),
    rule(
        "Ruby on Rails",
        &[Dom("meta[name=csrf-param][content=authenticity_token]"), Global("_rails_loaded")],
        &[Dom("input[name=authenticity_token]")],
    ),
    rule("Vercel", &[Header("x-vercel-id", ""), Header("server", "vercel")], &[Asset("/_vercel/")]),
    rule("Netlify", &[Header("x-nf-request-id", ""), Header("server", "netlify")], &[Asset("/.netlify/")]),
    rule("Cloudflare", &[Header("cf-ray", ""), Header("server", "cloudflare")], &[Asset("/cdn-cgi/")]),
    rule("Hugo", &[Generator("Hugo")], &[]),
    rule("Jekyll", &[Generator("Jekyll")], &[]),
    rule("Hexo", &[Generator("Hexo")], &[]),
    rule("Docusaurus", &[Generator("Docusaurus"), Dom("#__docusaurus")], &[]),
    rule("Eleventy", &[Generator("Eleventy")], &[]),
    rule("Alpine.js", &[Global("Alpine.version"), Property("_x_dataStack")], &[Dom("[x-data]")]),
    rule(
        "HTMX",
        &[Global("htmx.version"), Property("htmx-internal-data")],
        &[Dom("[hx-get],[hx-post],[data-hx-get],[data-hx-post]")],
    )
    .version_beside("parseInterval:null"),
    rule(
        "Turbo",
        &[Global("Turbo.session"), Global("Turbolinks.visit")],
        &[Dom("turbo-frame"), Dom("[data-turbo-track]")],
    ),
    rule("Stencil", &[Property("s-p"), Property("s-hn")], &[Dom("style[data-styles],[s-id]")]),
    rule("jQuery", &[Global("jQuery.fn.jquery"), Global("$.fn.jquery")], &[Property("jQuery*")])
        .version_beside(".fn.init("),
    rule(
        "Bootstrap",
        &[Global("bootstrap.Tooltip.VERSION"), Global("jQuery.fn.tooltip.Constructor.VERSION")],
        &[Asset("/bootstrap.min."), Asset("/bootstrap.bundle."), Asset("/bootstrap.css"), Dom("[data-bs-toggle]")],
    ),
    rule(
        "Tailwind CSS",
        &[Global("tailwind.config"), Asset("cdn.tailwindcss.com"), Asset("/@tailwindcss/")],
        &[
            Asset("/tailwind.min.css"),
            Asset("/tailwind.css"),
            Class("^(sm|md|lg|xl|hover|dark):(flex|hidden|block|(grid-cols|bg|text|px|py|w)-.+)$"),
        ],
    ),
    rule("Backbone.js", &[Global("Backbone.VERSION")], &[]),
    rule("Ember.js", &[Global("Ember.VERSION"), Global("EmberENV")], &[Dom(".ember-application")]),
    rule("Knockout", &[Global("ko.version"), Property("__ko__*")], &[]),
    rule("Polymer", &[Global("Polymer.version"), Global("Polymer")], &[]),
    rule(
        "Stimulus",
        &[Global("Stimulus.router")],
        &[Dom("[data-controller] [data-action*='#'],[data-controller][data-action*='#']")],
    ),
    rule(
        "Marko",
        &[Global("$MC"), Global("markoComponent"), Global("$marko")],
        &[Dom("[data-marko-key],[data-marko]")],
    ),
    rule(
        "Riot",
        &[Global("riot.version"), Global("riot.mount")],
        &[Dom("script[type='riot'],script[type='riot/tag']")],
    ),
    rule("Mithril", &[Global("m.redraw")], &[Property("vnodes.0.tag")]),
    rule("Inferno", &[Global("Inferno.version"), Property("$V.childFlags")], &[Property("$EV")]),
];
