//! The macros in which page functions, messages and flags are declared. A crate that uses them has a feature `typescript`.

/// The functions of one script: `Collector`, or another [`Script`](super::Script) such as `Isolated("looks")`.
///
/// Each reads `"name" => Struct { argument: Type, … } -> Reply;`, and its fields are its arguments in order. A reply may
/// be followed by `as "Type"`, where the script gives less than the Rust type takes.
#[macro_export]
macro_rules! page_functions {
    (@marker Collector $function:ident) => {
        impl $crate::scripts::InCollector for $function {}
    };
    (@marker $kind:ident $function:ident) => {};
    (@each $kind:ident $script:expr; $(
        $(#[doc = $doc:literal])*
        $name:literal => $vis:vis $function:ident { $($field:ident: $type:ty),* $(,)? } -> $reply:ty $(as $written:literal)?;
    )+) => {$(
        $(#[doc = $doc])*
        $vis struct $function {
            $(pub $field: $type,)*
        }

        impl $crate::scripts::PageFunction for $function {
            const SCRIPT: $crate::scripts::Script = $script;
            const NAME: &'static str = $name;
            type Reply = $reply;

            fn arguments(self) -> $crate::scripts::Arguments {
                let mut _arguments = Vec::new();
                $($crate::scripts::Argument::add_to(self.$field, &mut _arguments);)*
                _arguments
            }
        }

        $crate::page_functions!(@marker $kind $function);

        #[cfg(feature = "typescript")]
        $crate::scripts::typescript::submit!($crate::scripts::typescript::Declaration(|all| {
            let parameters = [$(all.parameter::<$type>(stringify!($field))),*];
            let reply = [all.name::<$reply>() $(, $written.to_owned())?];
            all.function($script, $name, &[$($doc),*], &parameters, &reply[reply.len() - 1]);
        }));
    )+};
    ($kind:ident $(($folder:literal))?; $($functions:tt)+) => {
        $crate::page_functions!(@each $kind $crate::scripts::Script::$kind $(($folder))?; $($functions)+);
    };
}

/// Types that a page script sends, but that no function's declaration leads to.
#[macro_export]
macro_rules! page_messages {
    ($($type:ty),+) => {
        #[cfg(feature = "typescript")]
        $crate::scripts::typescript::submit!($crate::scripts::typescript::Declaration(|all| {
            $(all.name::<$type>();)+
        }));
    };
}

/// Bits by their places, as constants of a wrapper after `impl`, or else of a plain number. The text is their name in TypeScript.
#[macro_export]
macro_rules! page_flags {
    (@typescript $name:literal $([$($doc:literal)*] $flag:ident $place:literal)+) => {
        #[cfg(feature = "typescript")]
        $crate::scripts::typescript::submit!($crate::scripts::typescript::Declaration(|all| {
            all.flags($name, &[$((&[$($doc),*], stringify!($flag), $place)),+]);
        }));
    };
    ($name:literal impl $type:ty { $($(#[doc = $doc:literal])* $flag:ident = $place:literal,)+ }) => {
        impl $type {
            $($(#[doc = $doc])* pub const $flag: Self = Self(1 << $place);)+
        }

        $crate::page_flags!(@typescript $name $([$($doc)*] $flag $place)+);
    };
    ($name:literal $type:ty { $($(#[doc = $doc:literal])* $flag:ident = $place:literal,)+ }) => {
        $($(#[doc = $doc])* pub const $flag: $type = 1 << $place;)+

        $crate::page_flags!(@typescript $name $([$($doc)*] $flag $place)+);
    };
}
