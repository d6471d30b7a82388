//! The macros in which commands are declared.

/// A struct of parameters, usable as an object-valued parameter or, after `with`, spliced into another.
///
/// A field reads `name: Type`, then optionally `as "wireName"`, a range `[min..=max]` and `= default`.
/// It is required unless it has a default or is an `Option`. Its doc comment is its description.
/// What writes one is `#[inline]`, so that code is made only for the few that we write ourselves.
macro_rules! fields {
    ($(
        $(#[$meta:meta])*
        $name:ident $(with $($group:ident: $group_type:ty),+)? {$(
            $(#[doc = $doc:literal])+
            $field:ident: $type:ty $(as $wire:literal)? $([$min:literal..=$max:literal])? $(= $default:tt)?,
        )*}
    )+) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug)]
        pub struct $name {
            $($(pub $group: $group_type,)+)?
            $($(#[doc = $doc])+ pub $field: $type,)*
        }

        impl $name {
            const DECLARED: &[$crate::args::Declared] = &[$(
                $crate::args::Declared {
                    field: stringify!($field),
                    renamed: optional!($($wire)?),
                    doc: concat!($($doc),+),
                    range: optional!($(&($min as f64, $max as f64))?),
                    default: optional!($(|| serde_json::json!($default))?),
                    kind: <$type as $crate::args::Arg>::kind,
                    may_be_absent: <$type as $crate::args::Arg>::MAY_BE_ABSENT,
                }
            ),*];

            /// The declared defaults. A required field is blank, and has to be set.
            #[inline]
            pub fn defaults() -> Self {
                let _fields = &mut Self::DECLARED.iter();
                Self {
                    $($($group: <$group_type>::defaults(),)+)?
                    $($field: $crate::args::Declared::unset(_fields),)*
                }
            }
        }

        impl $crate::args::Fields for $name {
            fn params() -> Vec<$crate::args::Param> {
                $crate::args::Declared::params(&[$($(<$group_type as $crate::args::Fields>::params,)+)?], Self::DECLARED)
            }

            fn take(_args: &mut $crate::args::Args) -> $crate::Result<Self> {
                let _fields = &mut Self::DECLARED.iter();
                Ok(Self {
                    $($($group: $crate::args::Fields::take(_args)?,)+)?
                    $($field: _args.take(_fields)?,)*
                })
            }

            #[inline]
            fn put(self, _args: &mut serde_json::Map<String, serde_json::Value>) {
                let _fields = &mut Self::DECLARED.iter();
                $($crate::args::Declared::put(_fields, $crate::args::Arg::write(self.$field), _args);)*
                $($($crate::args::Fields::put(self.$group, _args);)+)?
            }
        }

        impl $crate::args::Arg for $name {
            fn kind() -> $crate::args::Kind {
                $crate::args::Kind::Object(<Self as $crate::args::Fields>::params())
            }

            fn read(value: serde_json::Value, path: &str) -> $crate::Result<Self> {
                $crate::args::Args::new(value, path)?.finish()
            }

            #[inline]
            fn write(self) -> serde_json::Value {
                let mut args = serde_json::Map::new();
                $crate::args::Fields::put(self, &mut args);
                args.into()
            }

            #[inline]
            fn blank() -> Self {
                Self::defaults()
            }
        }
    )+};
}

macro_rules! optional {
    () => {
        None
    };
    ($value:expr) => {
        Some($value)
    };
}

/// An enum whose variants are given as strings.
macro_rules! choices {
    ($($(#[$meta:meta])* $name:ident { $($variant:ident = $text:literal),+ $(,)? })+) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($variant),+
        }

        impl $name {
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text),+
                }
            }
        }

        impl $crate::args::Arg for $name {
            fn kind() -> $crate::args::Kind {
                $crate::args::Kind::Choice(&[$($text),+])
            }

            fn read(value: serde_json::Value, path: &str) -> $crate::Result<Self> {
                match value.as_str() {
                    $(Some($text) => Ok(Self::$variant),)+
                    _ => Err($crate::args::mistyped(path, &format!("one of {}", [$($text),+].join(", ")), &value)),
                }
            }

            #[inline]
            fn write(self) -> serde_json::Value {
                self.as_str().into()
            }
        }
    )+};
}

/// The commands of one family. Each is a doc comment, a name, a struct as in `fields!`, and its traits.
/// `on_dialog` defaults to `Refuse`, `timeout_ms` to 30 seconds and `needs` to `AnyBrowser`.
macro_rules! family {
    ($family:literal; $(
        $(#[doc = $doc:literal])+
        $command:literal => $name:ident $(with $($group:ident: $group_type:ty),+)? { $($fields:tt)* }
        scope: $scope:ident, effect: $effect:ident, $(on_dialog: $on_dialog:ident,)? $(timeout_ms: $timeout:literal,)?
        $(needs: $needs:ident,)? example: $example:tt;
    )+) => {
        $(
            fields! { $(#[doc = $doc])+ $name $(with $($group: $group_type),+)? { $($fields)* } }

            impl $crate::Command for $name {
                const SPEC: &'static $crate::Spec = &$crate::Spec {
                    name: $command,
                    family: $family,
                    doc: concat!($($doc),+),
                    scope: $crate::Scope::$scope,
                    effect: $crate::Effect::$effect,
                    on_dialog: first!($($crate::OnDialog::$on_dialog,)? $crate::OnDialog::Refuse),
                    timeout_ms: first!($($timeout,)? 30_000),
                    needs: first!($($crate::Needs::$needs,)? $crate::Needs::AnyBrowser),
                    example: stringify!($example),
                    own_params: <$name as $crate::args::Fields>::params,
                };
            }
        )+

        /// Whatever can register every command of this module.
        pub trait Registry: Sized $(+ $crate::Register<$name>)+ {
            fn register_family(&mut self) {
                $($crate::Register::<$name>::register(self);)+
            }
        }

        impl<R: Sized $(+ $crate::Register<$name>)+> Registry for R {}
    };
}

macro_rules! first {
    ($first:expr $(, $rest:expr)*) => {
        $first
    };
}

/// The modules that hold a `family!`, in catalog order.
macro_rules! families {
    ($($module:ident,)+) => {
        pub fn register_all<R: Sized $(+ $module::Registry)+>(registry: &mut R) {
            $($module::Registry::register_family(registry);)+
        }
    };
}
