//! Decides once for each file where its items are, and refuses to guess between columns.

use super::item::{Item, SEVERAL, Sort};
use crate::Problem;
use crate::table::{self, Row};

/// Titles and a header lie within this many rows.
const MAX_HEADING_ROWS: usize = 5;
/// The rows that decide the layout.
const SAMPLE_ROWS: usize = 100;
const HEADING_WORDS: [&str; 22] = [
    "address",
    "domain",
    "e",
    "email",
    "full",
    "hash",
    "host",
    "id",
    "indicator",
    "ioc",
    "ip",
    "item",
    "mail",
    "name",
    "number",
    "phone",
    "text",
    "url",
    "user",
    "username",
    "value",
    "word",
];
/// A hosts file sends the names that it blocks to one of these.
const SINKS: [&str; 4] = ["0.0.0.0", "127.0.0.1", "::", "::1"];
/// No text holds a NUL, so under this separator each line is one cell.
const NO_SEPARATOR: u8 = 0;

/// Where the user says that the items are.
#[derive(Clone, Debug, Default)]
pub enum Place {
    /// Wherever the file makes it clear.
    #[default]
    Unstated,
    /// In the column with this heading, or this number counting from 1.
    Column(String),
    /// Each line is one item.
    WholeLines,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cells {
    /// The item is the cell's first word, as in "1.2.3.4 7 # seen twice".
    Annotated,
    /// The items are the names after the address.
    Hosts,
    /// The item is the cell.
    Whole,
}

pub(super) struct Layout {
    separator: u8,
    pub column: usize,
    cells: Cells,
    /// The lines of titles and the header.
    pub headings: Vec<usize>,
    text: String,
}

impl Layout {
    pub fn of(original: &str, place: &Place) -> Result<Self, Problem> {
        let text = without_comments(original, true);
        let lines = sample(&text, NO_SEPARATOR);
        if matches!(place, Place::Unstated) && mostly(&lines, |row| is_hosts_line(&row.cells[0])) {
            return Ok(Self {
                separator: NO_SEPARATOR,
                column: 0,
                cells: Cells::Hosts,
                headings: Vec::new(),
                text,
            });
        }
        let separator = if matches!(place, Place::WholeLines) { None } else { table::separator(&text)? }
            .unwrap_or(NO_SEPARATOR);
        let rows = sample(&text, separator);
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let sorts: Vec<Option<Sort>> = (0..width).map(|column| column_sort(&rows, column)).collect();

        let named = |name: &str| {
            rows.iter().enumerate().find_map(|(at, row)| {
                Some((at, row.cells.iter().position(|cell| cell.to_lowercase() == name.to_lowercase())?))
            })
        };
        let (header, column) = match place {
            Place::Column(name) => match name.parse::<usize>() {
                Ok(number) if (1..=width).contains(&number) => (None, number - 1),
                Ok(_) => return Err(Problem::Table(format!("it has no column {name}"))),
                Err(_) => named(name)
                    .map(|(at, column)| (Some(at), column))
                    .ok_or_else(|| Problem::Table(format!("it has no column headed {name:?}")))?,
            },
            _ => (None, clear_column(&rows, &sorts)?),
        };
        let is_recognised =
            sorts.get(column).is_some_and(Option::is_some) && !matches!(place, Place::WholeLines);
        let skipped = match place {
            Place::WholeLines => 0,
            _ => header.map_or_else(|| heading_rows(&rows, column, is_recognised), |at| at + 1),
        };
        let headings = rows[..skipped].iter().map(|row| row.line).collect();
        let (cells, text) = if is_recognised {
            (Cells::Annotated, text)
        } else {
            (Cells::Whole, without_comments(original, false))
        };
        Ok(Self { separator, column, cells, headings, text })
    }

    pub fn rows(&self) -> impl Iterator<Item = Row> {
        table::rows(&self.text, self.separator).filter(|row| !self.headings.contains(&row.line))
    }

    pub fn has_columns(&self) -> bool {
        self.separator != NO_SEPARATOR
    }

    /// The items of one row.
    pub fn items(&self, row: &Row) -> Result<Vec<Item>, Problem> {
        row.check_one_line()?;
        let cell = row.cells.get(self.column).filter(|cell| !cell.is_empty());
        let cell = cell.ok_or_else(|| row.problem(format!("column {} has no item", self.column + 1)))?;
        let mut words = words(cell);
        let texts = match (self.cells, words.next()) {
            // Names without a dot, such as localhost, are in every hosts file.
            (Cells::Hosts, Some(first)) if Item::sort_of(first) == Sort::Address || first.contains('%') => {
                words
                    .filter(|name| Item::sort_of(name) == Sort::Domain && *name != "localhost.localdomain")
                    .collect()
            }
            (Cells::Annotated | Cells::Hosts, Some(first)) if Item::sort_of(first) != Sort::Text => {
                let next = words.find(|word| !["-", "–", "to"].contains(word));
                let sort = Item::sort_of(first);
                if next.is_some_and(|next| {
                    Item::sort_of(next) == sort || sort == Sort::Address && next.starts_with('/')
                }) {
                    return Err(row.problem(SEVERAL));
                }
                vec![first]
            }
            _ => vec![cell.as_str()],
        };
        texts.into_iter().map(|text| Item::parse(text).map_err(|reason| row.problem(reason))).collect()
    }
}

/// Blanks comment lines. Unless `strictly`, "#1 Plumbing" is an item and "# a note" is not.
fn without_comments(text: &str, strictly: bool) -> String {
    // Where most lines have a semicolon, a leading one ends an empty cell.
    let lines = || text.lines().filter(|line| !line.trim().is_empty()).take(SAMPLE_ROWS);
    let semicolons_separate = 2 * lines().filter(|line| line.contains(';')).count() > lines().count();
    let is_comment = |line: &str| {
        let line = line.trim().trim_start_matches('"');
        let after_mark = line.strip_prefix(['#', ';']).or_else(|| line.strip_prefix("//"));
        let is_spaced = after_mark.is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t', '#']));
        // A row such as "#1042,1.2.3.4" has its item in a later column.
        let has_item =
            || line.split([',', ';', '\t', '|']).skip(1).any(|cell| Item::sort_of(cell.trim()) != Sort::Text);
        line.starts_with("sep=") && line.len() == 5
            || line.starts_with("# ")
            || line.starts_with(';') && !semicolons_separate
            || (is_spaced || strictly && line.starts_with('#')) && !has_item()
    };
    text.lines().map(|line| if is_comment(line) { "" } else { line }).collect::<Vec<_>>().join("\n")
}

/// The words of a cell before any comment. A URL may hold any of these marks.
fn words(cell: &str) -> impl Iterator<Item = &str> {
    let is_url = cell.split(' ').next().is_some_and(|word| word.contains("://"));
    let before_comment = if is_url { cell } else { cell.split('#').next().unwrap_or(cell) };
    before_comment
        .split(move |c| c == ' ' || !is_url && [',', ';', '|'].contains(&c))
        .filter(|word| !word.is_empty())
}

fn sample(text: &str, separator: u8) -> Vec<Row> {
    table::rows(text, separator).take(SAMPLE_ROWS).collect()
}

fn mostly(rows: &[Row], holds: impl Fn(&Row) -> bool) -> bool {
    2 * rows.iter().filter(|row| holds(row)).count() > rows.len()
}

fn is_hosts_line(line: &str) -> bool {
    let mut words = words(line);
    words.next().is_some_and(|first| SINKS.contains(&first))
        && words.next().is_some_and(|name| name.contains(char::is_alphabetic))
}

fn sort_at(row: &Row, column: usize) -> Sort {
    row.cells.get(column).and_then(|cell| words(cell).next()).map_or(Sort::Text, Item::sort_of)
}

/// The sort of a column's first recognised item, if half its cells have one. Titles do not count.
fn column_sort(rows: &[Row], column: usize) -> Option<Sort> {
    let is_table = mostly(rows, |row| row.filled() > 1);
    let sorts: Vec<Sort> =
        rows.iter().filter(|row| !is_table || row.filled() > 1).map(|row| sort_at(row, column)).collect();
    let mut recognised = sorts.iter().copied().filter(|&sort| sort != Sort::Text);
    (2 * recognised.clone().count() >= sorts.len()).then(|| recognised.next())?
}

fn clear_column(rows: &[Row], sorts: &[Option<Sort>]) -> Result<usize, Problem> {
    let body = &rows[rows.len().saturating_sub(2).min(MAX_HEADING_ROWS)..];
    let cells = |column: usize| body.iter().filter_map(move |row| row.cells.get(column));
    let is_constant =
        |column: usize| body.len() > 1 && cells(column).all(|cell| Some(cell) == cells(column).next());
    let mut recognised: Vec<(usize, Sort)> =
        sorts.iter().enumerate().filter_map(|(column, sort)| Some((column, (*sort)?))).collect();
    // A column of one value only names a source.
    if recognised.iter().any(|&(column, _)| !is_constant(column)) {
        recognised.retain(|&(column, _)| !is_constant(column));
    }
    let ask = |what: String| {
        Err(Problem::Table(format!(
            "{what}; choose with --column, or pass --whole-lines if each line is one item"
        )))
    };

    if let [(column, sort), ref others @ ..] = recognised[..] {
        // A first column is the natural place, but a file name there looks like a domain.
        let rival = others.iter().find(|&&(_, its)| column > 0 || its == sort || its == Sort::Hash);
        return rival.map_or(Ok(column), |(other, _)| {
            ask(format!("columns {} and {} could both hold the items", column + 1, other + 1))
        });
    }
    let worded: Vec<usize> = (0..sorts.len())
        .filter(|&column| {
            body.last()
                .and_then(|row| row.cells.get(column))
                .is_some_and(|cell| cell.contains(char::is_alphabetic))
        })
        .collect();
    let header = rows.iter().take(MAX_HEADING_ROWS).find(|row| row.filled() > 1);
    match worded[..] {
        _ if sorts.len() <= 1 => Ok(0),
        _ if header.is_some_and(|row| is_heading(row, 0) && !row.cells[0].eq_ignore_ascii_case("id")) => {
            Ok(0)
        }
        [only] if !is_constant(only) => Ok(only),
        _ => ask("it is not clear which column holds the items".into()),
    }
}

fn is_heading(row: &Row, column: usize) -> bool {
    let cell = row.cells.get(column).map_or(String::new(), |cell| cell.to_lowercase());
    let is_word = |word: &str| {
        HEADING_WORDS.contains(&word)
            || word.strip_suffix('s').is_some_and(|one| HEADING_WORDS.contains(&one))
    };
    cell.len() > 1 && cell.split([' ', '_', '-']).all(is_word)
}

/// Text above nothing but recognised items is a title or a header. Among other text, only a usual
/// heading is, along with any rows above it that have fewer cells.
fn heading_rows(rows: &[Row], column: usize, is_recognised: bool) -> usize {
    let above = rows.iter().take_while(|row| sort_at(row, column) == Sort::Text).count();
    if is_recognised
        && above <= MAX_HEADING_ROWS
        && rows[above..].iter().all(|row| sort_at(row, column) != Sort::Text)
    {
        return above;
    }
    let header = rows.iter().take(MAX_HEADING_ROWS).position(|row| is_heading(row, column));
    header
        .filter(|&at| rows[..at].iter().all(|title| title.filled() < rows[at].filled()))
        .map_or(0, |at| at + 1)
}
