//! From the symbols of a module, such as `@"a b"`, to the names in an object.

use std::borrow::Cow;

use crate::mir::module::{GlobalKind, Module, name_of_symbol, symbol_of_name};

const LONGEST_ALIAS_CHAIN: usize = 64;

/// The symbol without the quotes and escapes that it does not need.
pub fn normal_key(symbol: &str) -> Cow<'_, str> {
    match symbol.contains(['"', '$']).then(|| name_of_symbol(symbol)).flatten() {
        Some(name) => symbol_of_name(&name).into(),
        None => symbol.into(),
    }
}

pub fn object_name(symbol: &str) -> Result<String, String> {
    let Some(name) = name_of_symbol(symbol) else {
        return Ok(format!("__unnamed_{}", symbol.trim_start_matches('@')));
    };
    // LLVM's mark for a name that must not be mangled.
    let name = name.strip_prefix(b"\x01").unwrap_or(&name);
    match str::from_utf8(name) {
        Ok(name) if !name.is_empty() && !name.contains('\0') => Ok(name.to_owned()),
        _ => Err(format!("`{symbol}` cannot be a name in an object, which is UTF-8 without zero bytes")),
    }
}

/// A place in a global that is no alias.
pub struct Aliasee<'a> {
    pub base: &'a str,
    pub offset: i64,
}

pub fn resolve_alias<'a>(module: &'a Module, symbol: &'a str) -> Result<Aliasee<'a>, String> {
    let mut aliasee = Aliasee { base: symbol, offset: 0 };
    for _ in 0..=LONGEST_ALIAS_CHAIN {
        let Some(GlobalKind::Alias { target, offset }) = module.global(aliasee.base).map(|global| &global.kind) else {
            return Ok(aliasee);
        };
        aliasee = Aliasee { base: target, offset: aliasee.offset.wrapping_add(*offset) };
    }
    Err(format!("the alias `{symbol}` leads to itself, or through more than {LONGEST_ALIAS_CHAIN} others"))
}
