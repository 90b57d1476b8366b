//! Compiles a caller's rule files with the built-in ones.

mod merge;
mod migrate;

use crate::driver::options::{Error, RuleFile};
use crate::rules;
use crate::tables::Tables;
use crate::tables::builtin::{self, SOURCES};
use crate::tables::source::SourceFile;

pub fn compile(own: &[RuleFile]) -> Result<Tables, Error> {
    let source = |file: &RuleFile| SourceFile {
        name: file.name.clone().into(),
        text: file.text.clone().into(),
        is_required: file.is_required,
    };
    let mut included: Vec<SourceFile> = own.iter().filter(|file| !file.is_overlay).map(source).collect();
    migrate::to_this_release(&mut included)?;
    let mut files: Vec<SourceFile> = Vec::new();
    for (name, text) in SOURCES.iter() {
        files.push(match included.iter().position(|file| file.name == *name) {
            Some(replacement) => included.remove(replacement),
            None => SourceFile { name: (*name).into(), text: (*text).into(), is_required: false },
        });
    }
    files.extend(included);
    let first_overlay = files.len();
    files.extend(own.iter().filter(|file| file.is_overlay).map(source));
    Ok(rules::compile(&files, files.len() - first_overlay, Some(&builtin::tables()))?)
}
