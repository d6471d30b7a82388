//! The events that each vendor publishes. A line is a name, then the parameters to send; `!` marks a required one.

const FACEBOOK: &str = "PageView
AddPaymentInfo
AddToCart content_ids content_type value currency
AddToWishlist content_ids
CompleteRegistration
Contact
CustomizeProduct
Donate
FindLocation
InitiateCheckout value currency
Lead
Purchase value! currency! content_ids content_type
Schedule
Search search_string
StartTrial value currency
SubmitApplication
Subscribe value currency
ViewContent content_ids content_type";

const GA4: &str = "add_payment_info currency value items
add_shipping_info currency value items
add_to_cart currency value items
add_to_wishlist currency value items
begin_checkout currency value items
generate_lead currency value
login method
purchase transaction_id! value! currency! items
refund transaction_id
remove_from_cart currency value items
search search_term
select_item items
share method
sign_up method
view_cart currency value items
view_item currency value items
view_item_list items";

/// Those without rules for their parameters.
const GA4_OTHERS: &str = "page_view first_visit session_start user_engagement scroll click file_download form_start form_submit \
    video_start video_progress video_complete view_search_results select_content select_promotion view_promotion join_group \
    earn_virtual_currency spend_virtual_currency level_start level_end level_up post_score tutorial_begin tutorial_complete \
    unlock_achievement qualify_lead disqualify_lead working_lead close_convert_lead close_unconvert_lead exception";
const TIKTOK: &str = "Pageview LandingPageView EngagedSession AddPaymentInfo AddToCart AddToWishlist ApplicationApproval ClickButton \
    CompletePayment CompleteRegistration Contact CustomizeProduct Download FindLocation InitiateCheckout Lead PlaceAnOrder Purchase \
    Schedule Search StartTrial SubmitApplication SubmitForm Subscribe ViewContent";
const PINTEREST: &str = "init pagevisit viewcategory search addtocart checkout watchvideo signup lead custom addpaymentinfo \
    addtowishlist initiatecheckout subscribe viewcontent";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Facebook,
    Ga4,
    TikTok,
    LinkedIn,
    Pinterest,
}

impl Vendor {
    pub fn name(self) -> &'static str {
        match self {
            Self::Facebook => "facebook",
            Self::Ga4 => "ga4",
            Self::TikTok => "tiktok",
            Self::LinkedIn => "linkedin",
            Self::Pinterest => "pinterest",
        }
    }

    fn events(self) -> (&'static str, &'static str) {
        match self {
            Self::Facebook => (FACEBOOK, ""),
            Self::Ga4 => (GA4, GA4_OTHERS),
            Self::TikTok => ("", TIKTOK),
            Self::LinkedIn => ("", "pageview conversion"),
            Self::Pinterest => ("", PINTEREST),
        }
    }

    pub(super) fn standard_names(self) -> impl Iterator<Item = &'static str> {
        let (ruled, others) = self.events();
        ruled.lines().filter_map(|line| line.split(' ').next()).chain(others.split_whitespace())
    }

    pub(super) fn is_same_name(self, a: &str, b: &str) -> bool {
        if matches!(self, Self::Facebook | Self::Ga4) { a == b } else { a.eq_ignore_ascii_case(b) }
    }

    /// The first is the one to send.
    pub(super) fn page_views(self) -> &'static [&'static str] {
        match self {
            Self::Facebook => &["PageView"],
            Self::Ga4 => &["page_view"],
            Self::TikTok | Self::LinkedIn => &["pageview"],
            Self::Pinterest => &["pagevisit", "init"],
        }
    }

    /// Each with whether it is required.
    pub(super) fn parameters_of(self, event: &str) -> impl Iterator<Item = (&'static str, bool)> {
        let line = self.events().0.lines().find(|line| line.split(' ').next() == Some(event)).unwrap_or_default();
        line.split(' ').skip(1).map(|name| (name.trim_end_matches('!'), name.ends_with('!')))
    }

    /// What stands before the name of an event's own parameter.
    pub(super) fn prefix(self) -> &'static str {
        match self {
            Self::Facebook => "cd.",
            Self::Pinterest => "ed.",
            _ => "",
        }
    }
}
