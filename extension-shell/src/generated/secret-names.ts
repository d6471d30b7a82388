// @generated from ext-wasm/privacy/src/vocabulary.rs

/** A text input with this `name` is read no more than a password input is. */
export const UNREAD_FIELD = /^(password|passwd|cvv|cvc|pwd|cvv2|cvc2)$/i;

/** A first sieve for the names of fields and storage keys. The core judges them. */
export const TELLING = /cvv|cvc|security[^a-z]*code|cc[^a-z]*num|card|pan|cookie|token|secret|api[^a-z]*key|access[^a-z]*key|private[^a-z]*key|encryption[^a-z]*key|master[^a-z]*key|license[^a-z]*key|app[^a-z]*key|csrf|xsrf|jwt|otp|bearer|pwd|kennwort|senha|wachtwoord|auth|session|credential|pass|sid|sig|backup[^a-z]*code|recovery|schlüssel|sleutel|jeton|geheim/i;

/** A term, header or id that calls a shown text a secret. */
export const CAPTION = /token|secret|api[^a-z]*key/i;
