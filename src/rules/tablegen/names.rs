//! Names in two layers: those of the built-in files, and those of overlays.
//!
//! An overlay is stored, and a later release may build in one of its names, for the same thing or for another. So an
//! overlay may define a built-in name again, and each layer then keeps seeing its own.

use std::borrow::Borrow;
use std::hash::Hash;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layer {
    #[default]
    BuiltIn,
    Overlay,
}

#[derive(Debug)]
pub struct Names<K, V> {
    built_in: FxHashMap<K, V>,
    overlay: FxHashMap<K, V>,
}

impl<K, V> Default for Names<K, V> {
    fn default() -> Self {
        Names { built_in: FxHashMap::default(), overlay: FxHashMap::default() }
    }
}

impl<K: Borrow<str> + Eq + Hash, V> Names<K, V> {
    /// Gives what the name meant in this layer before.
    pub fn define(&mut self, layer: Layer, name: K, value: V) -> Option<V> {
        match layer {
            Layer::BuiltIn => self.built_in.insert(name, value),
            Layer::Overlay => self.overlay.insert(name, value),
        }
    }

    /// What this layer itself means by the name.
    pub fn own(&self, layer: Layer, name: &str) -> Option<&V> {
        match layer {
            Layer::BuiltIn => self.built_in.get(name),
            Layer::Overlay => self.overlay.get(name),
        }
    }

    pub fn get(&self, layer: Layer, name: &str) -> Option<&V> {
        layer.search_order().into_iter().find_map(|layer| self.own(layer, name))
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.built_in.keys().chain(self.overlay.keys()).map(Borrow::borrow)
    }
}

impl Layer {
    pub fn search_order(self) -> [Layer; 2] {
        match self {
            Layer::BuiltIn => [Layer::BuiltIn, Layer::Overlay],
            Layer::Overlay => [Layer::Overlay, Layer::BuiltIn],
        }
    }
}
