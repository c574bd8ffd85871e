//! Lists of items: addresses, CIDR blocks, domains, hashes or any text.

mod item;
mod layout;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::{AtPath, Problem, Result, read_text};
use item::{Item, Sort, spell};
use layout::Layout;
pub use layout::Place;

const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_LINE_BYTES: usize = 1 << 16;

/// The content of a list.
#[derive(Debug)]
pub struct Items {
    /// Its distinct items, normalised and sorted, with every block expanded.
    pub items: Vec<String>,
    /// How the file was understood, for its owner to check. No note shows an item.
    pub notes: Vec<String>,
}

impl Items {
    /// Reads a list of up to `limit` items; `docs/psi.md` gives the forms that it may take.
    pub fn read(path: &Path, place: &Place, limit: usize) -> Result<Self> {
        Self::parse(&read_text(path, MAX_FILE_BYTES)?, place, limit).at(path)
    }

    fn parse(text: &str, place: &Place, limit: usize) -> Result<Self, Problem> {
        if let Some(index) = text.lines().position(|line| line.len() > MAX_LINE_BYTES) {
            return Err(Problem::Table(format!(
                "line {}: it is longer than {MAX_LINE_BYTES} bytes",
                index + 1
            )));
        }
        let layout = Layout::of(text, place)?;
        let (mut spelled, mut blocks) = (BTreeSet::new(), Blocks::default());
        let mut first_text = None;
        for row in layout.rows() {
            for item in layout.items(&row)? {
                let is_text = matches!(item, Item::Spelled(Sort::Text, _));
                first_text = first_text.or(is_text.then_some(row.line));
                let is_block = matches!(&item, Item::Block(block) if block.start() < block.end());
                match item {
                    Item::Spelled(_, spelling) => drop(spelled.insert(spelling)),
                    Item::Block(block) => blocks.insert(*block.start(), *block.end()),
                }
                if blocks.addresses.saturating_add(spelled.len() as u128) > limit as u128 {
                    let (cause, remedy) = match is_block {
                        true => ("block", "remove the block, or replace it with the addresses that matter"),
                        false => ("item", "shorten the list or narrow its blocks"),
                    };
                    return Err(row.problem(format!(
                        "this {cause} takes the list past its limit of {limit} items; {remedy}"
                    )));
                }
            }
        }
        spelled.extend(blocks.ends.into_iter().flat_map(|(start, end)| start..=end).map(spell));

        let mut notes: Vec<String> = layout
            .headings
            .iter()
            .map(|line| format!("line {line} is taken for a title or a header"))
            .collect();
        notes.extend(
            first_text.map(|line| format!("line {line} is the first that is compared as plain text")),
        );
        let source =
            if layout.has_columns() { format!(" from column {}", layout.column + 1) } else { String::new() };
        notes.push(format!("{} items{source}", spelled.len()));
        Ok(Self { items: spelled.into_iter().collect(), notes })
    }
}

/// Disjoint blocks, counted without being expanded. CIDR blocks are either nested or apart.
#[derive(Default)]
struct Blocks {
    /// The last address of the block at each first one.
    ends: BTreeMap<u128, u128>,
    addresses: u128,
}

impl Blocks {
    fn insert(&mut self, start: u128, end: u128) {
        if self.ends.range(..=start).next_back().is_some_and(|(_, &outer_end)| outer_end >= end) {
            return;
        }
        for (inner_start, inner_end) in self.ends.extract_if(start..=end, |_, _| true) {
            self.addresses -= inner_end - inner_start + 1;
        }
        self.ends.insert(start, end);
        self.addresses = self.addresses.saturating_add(end - start).saturating_add(1);
    }
}
