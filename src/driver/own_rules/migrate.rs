//! Carries the edits in a copy of an earlier release's rule files over to the built-in ones, which belong with the natives.

use std::io::{self, Read};

use rustc_hash::FxHashMap;

use super::merge::{Conflict, distance, merge};
use crate::tables::builtin::SOURCES;
use crate::tables::source::{SourceError, SourceFile};

/// `git archive eed5f1c:tablegen-rules`.
const FIRST_RELEASE: &[u8] = include_bytes!("0.1.0.tar.gz");

fn unpack(archive: &[u8]) -> io::Result<FxHashMap<String, String>> {
    let mut files: FxHashMap<String, String> = FxHashMap::default();
    for entry in tar::Archive::new(flate2::read::GzDecoder::new(archive)).entries()? {
        let (mut entry, mut text) = (entry?, String::new());
        if entry.header().entry_type().is_file() {
            entry.read_to_string(&mut text)?;
            files.insert(String::from_utf8_lossy(&entry.path_bytes()).into_owned(), text);
        }
    }
    Ok(files)
}

/// Rule files name no release, so one counts as 0.1.0's if it is nearer to that than to this release's.
pub fn to_this_release(files: &mut [SourceFile]) -> Result<(), SourceError> {
    let current: FxHashMap<&str, &str> = SOURCES.iter().copied().collect();
    let replaces = |name: &&str| files.iter().any(|file| file.name == *name);
    // In a copy of this release's whole directory, an edit that goes back to the text of 0.1.0 is meant.
    if !current.keys().any(replaces) || current.keys().all(replaces) {
        return Ok(());
    }
    let released: FxHashMap<String, String> = unpack(FIRST_RELEASE).expect("the archive is built in");
    for file in files {
        let (Some(base), Some(current)) = (released.get(&*file.name), current.get(&*file.name)) else { continue };
        if distance(base, &file.text) < distance(current, &file.text) {
            file.text = merge(base, &file.text, current).map_err(|conflict| refusal(file, conflict))?.into();
        }
    }
    Ok(())
}

fn refusal(file: &SourceFile, Conflict { line }: Conflict) -> SourceError {
    let cause: String = format!(
        "this is an edit of release 0.1.0's file, and release {} changed the same words; \
         take that release's `tablegen-rules/{}` in its place, and repeat this file's edits there",
        env!("CARGO_PKG_VERSION"),
        file.name
    );
    SourceError::new(&file.name, &file.text, line, 1, cause)
}
