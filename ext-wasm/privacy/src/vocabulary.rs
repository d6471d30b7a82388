//! The words that name secrets, and where each applies. Every other list of such words is derived from this one.

use self::Place::*;
use self::Secrecy::*;

/// What a name says about the value under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrecy {
    /// Secret whatever it holds.
    Password,
    /// A header such as `Cookie`, whose value may hold spaces.
    Header,
    /// Secret unless it is short or reads as prose.
    Token,
    /// A name with everyday meanings too, such as `session`: secret if the value looks made by a machine.
    Possible,
    /// Secret if it is 13 to 19 digits.
    Card,
    Unknown,
    /// An id or a digest, which may look random without being secret.
    Public,
}

/// Where a word counts. A mistake costs more in some places than in others: a recording that takes a field for secret
/// only asks for its value again, while a reply that masks a value hides it from the agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// As the last words of a JSON key or a label, in replies and files.
    Key(Secrecy),
    /// As the last word of a cookie's, a header's or a query parameter's name.
    Parameter,
    /// Anywhere in the name of a field that is being recorded.
    Field,
    /// As the whole name of such a field: a session's title and a card's title are no secrets.
    WholeField,
    /// As the whole `name` of a text input, whose value is then never read, as a password input's is not.
    UnreadField,
    /// Inside any word of a name, as in "Zugangstoken". The value has to look like a secret too.
    Stem,
    /// In a field's name, if the value looks like a secret too.
    Phrase,
    /// In the term, header or id of a text that the page shows.
    Caption,
    /// As a word of the prose around a value that looks random.
    Prose,
    /// Inside a word just before such a value.
    Cue,
}

/// Words are parted by spaces, and the parts of one by `_`. Of several that a key ends in, the first decides.
const VOCABULARY: &[(&str, &[Place])] = &[
    ("page_token next_token continuation_token sync_token public_key", &[Key(Public)]),
    ("password passwd cvv cvc", &[Key(Password), Field, UnreadField]),
    ("passphrase passcode security_code", &[Key(Password), Field]),
    ("card_number card_no card_num cc_number cc_num credit_card", &[Key(Card), Field]),
    ("card", &[Key(Card), WholeField]),
    ("pan", &[Key(Card)]),
    ("authorization", &[Key(Header)]),
    ("cookie", &[Key(Header), Field, Cue]),
    ("token secret", &[Key(Token), Field, Stem, Caption, Cue]),
    ("api_key", &[Key(Token), Field, Stem, Phrase, Caption]),
    ("access_key private_key", &[Key(Token), Field, Phrase]),
    ("secret_key auth_key session_key signing_key encryption_key master_key license_key app_key", &[Key(Token), Field]),
    ("csrf xsrf jwt otp phpsessid jsessionid csrf_middleware_token csrf_token", &[Key(Token), Field]),
    ("access_token auth_token refresh_token client_secret api_token api_secret session_token", &[Key(Token), Field]),
    ("bearer", &[Key(Token), Cue]),
    ("pwd", &[Key(Token), Field, UnreadField]),
    ("passwort kennwort mot_de_passe senha wachtwoord", &[Key(Token), Field]),
    ("auth session", &[Key(Possible), WholeField, Cue]),
    ("credential", &[Key(Possible), Stem, Cue]),
    ("credentials cookies tokens secrets", &[Key(Possible)]),
    ("id ids hash digest checksum etag integrity cursor slug address", &[Key(Public)]),
    ("uuid guid sha commit revision reference sku imei serial wallet", &[Key(Public)]),
    ("order invoice tracking transaction document sheet spreadsheet folder", &[Key(Public)]),
    ("file checkout parcel shipment ticket booking receipt identifier cid", &[Key(Public)]),
    // As JSON keys these name recordings, debugger sessions and the like.
    ("session_id pass", &[Parameter, WholeField]),
    ("sid sessid sig", &[Parameter]),
    ("signature", &[Parameter, Cue]),
    // As JSON keys these name map pins, settings and records that an agent is asked to read.
    ("pin totp mfa 2fa two_factor one_time csc ssn social_security debit_card contraseña authenticator", &[Field]),
    ("verification_code auth_code login_code authentication_code sms_code access_code", &[Field]),
    ("recovery_code confirmation_code digit_code", &[Field]),
    ("backup_code", &[Field, Phrase]),
    ("cvv2 cvc2", &[Field, UnreadField]),
    ("recovery", &[Phrase]),
    ("passw schlüssel sleutel", &[Stem, Cue]),
    ("jeton geheim", &[Stem]),
    ("key clé clave chave", &[Prose, Cue]),
    ("keys", &[Prose]),
    ("api access refresh", &[Cue]),
];

fn words_where(is_wanted: impl Fn(Place) -> bool) -> impl Iterator<Item = &'static str> {
    let rows = VOCABULARY.iter().filter(move |(_, places)| places.iter().copied().any(&is_wanted));
    rows.flat_map(|(words, _)| words.split(' '))
}

/// The words that count in this place.
pub fn words(place: Place) -> impl Iterator<Item = &'static str> {
    words_where(move |other| other == place)
}

/// The endings of keys, in the order in which they decide.
pub(crate) fn key_endings() -> impl Iterator<Item = (&'static str, Secrecy)> {
    VOCABULARY.iter().flat_map(|(words, places)| {
        let secrecy = places.iter().find_map(|place| if let Key(secrecy) = place { Some(*secrecy) } else { None });
        secrecy.into_iter().flat_map(|secrecy| words.split(' ').map(move |word| (word, secrecy)))
    })
}

/// The words by which a field's name or a storage key can turn out to name a secret. A page reports no other value.
pub fn telling_words() -> impl Iterator<Item = &'static str> {
    words_where(|place| matches!(place, Key(Password | Header | Token | Possible | Card) | Parameter | Stem | Phrase))
}
