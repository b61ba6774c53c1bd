use serde::{Deserialize, Serialize};

/// How an array or object is written where a request has only text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    /// `a=1,2`, the default for an array outside a form. An object is `a=key,1`.
    Comma,
    /// `a=1&a=2`, the default for an array in a form.
    Repeat,
    /// `a=[1,2]`, the default for an object.
    Json,
    /// `a[0]=1&a[1]=2`, and for an object `a[key]=1`.
    Brackets,
    /// `a=1%202`.
    Space,
    /// `a=1%7C2`.
    Pipe,
    /// `a=1%092`.
    Tab,
    /// `key=1&other=2`: an object's entries take the place of the parameter itself.
    Spread,
}

impl Style {
    const ALL: [Self; 8] =
        [Self::Comma, Self::Repeat, Self::Json, Self::Brackets, Self::Space, Self::Pipe, Self::Tab, Self::Spread];

    /// What definitions call the styles, in the order of the variants.
    pub const NAMES: [&'static str; 8] = ["comma", "repeat", "json", "brackets", "space", "pipe", "tab", "spread"];

    /// The style that definitions call so.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|style| style.name() == name)
    }

    /// What definitions call this style.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// What stands between items, if the style joins them into one value.
    pub fn delimiter(self) -> Option<&'static str> {
        match self {
            Self::Comma => Some(","),
            Self::Space => Some(" "),
            Self::Pipe => Some("|"),
            Self::Tab => Some("\t"),
            Self::Repeat | Self::Json | Self::Brackets | Self::Spread => None,
        }
    }
}
