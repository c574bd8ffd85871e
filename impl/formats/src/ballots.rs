//! Ballot tables: a row for each voter and a column for each proposal.

use std::collections::HashMap;
use std::path::Path;

use crate::table::{self, Row, Table};
use crate::{AtPath, Problem, Result, read_text};

const MAX_FILE_BYTES: u64 = 16 << 20;
/// The most proposals in one vote.
pub const MAX_PROPOSALS: usize = 1024;
/// The longest name of a proposal, in bytes.
pub const MAX_NAME_BYTES: usize = 1024;

/// Headings of a column that names the voters.
const VOTER_HEADINGS: [&str; 9] =
    ["#", "id", "voter", "voters", "voter id", "voter name", "name", "names", "email"];
/// Headings of a column that is skipped, unless it holds a vote.
const REMARK_HEADINGS: [&str; 8] =
    ["note", "notes", "comment", "comments", "remark", "remarks", "date", "timestamp"];
/// Words that mark a row as a summary of the others.
const SUMMARY_WORDS: [&str; 7] = ["total", "totals", "subtotal", "sum", "count", "result", "passed"];

/// The content of a ballot table.
#[derive(Debug, PartialEq, Eq)]
pub struct Ballots {
    /// The header's names; without a header, the numbers from 1.
    pub proposals: Vec<String>,
    /// Whether the table has a header.
    pub is_named: bool,
    /// For each voter, whether each proposal has their yes.
    pub votes: Vec<Vec<bool>>,
}

impl Ballots {
    /// Reads a table; `docs/voting.md` lists the forms that it may take.
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_text(path, MAX_FILE_BYTES)?;
        let separator = table::separator(&text).at(path)?.unwrap_or(b',');
        Self::from_rows(table::rows(&text, separator).collect()).at(path)
    }

    fn from_rows(rows: Vec<Row>) -> Result<Self, Problem> {
        let table = Table::new(rows, |row| row.cells.iter().any(|cell| is_vote(cell)) && !is_header(row))?;
        let columns = proposal_columns(&table)?;
        let Table { header, body } = table;
        let has_letter = |row: &Row| row.cells.iter().any(|cell| is_vote(cell) && is_letter(cell));
        if header.is_none() && body.len() > 1 && has_letter(&body[0]) && !body[1..].iter().any(has_letter) {
            return Err(body[0]
                .problem("this could be a header or a ballot; add a header with a column named \"voter\""));
        }
        if columns.len() > MAX_PROPOSALS {
            return Err(Problem::Table(format!(
                "the table has {} proposals; the limit is {MAX_PROPOSALS}",
                columns.len()
            )));
        }

        let votes = body
            .iter()
            .map(|row| columns.iter().map(|&column| read_vote(row, column)).collect())
            .collect::<Result<_, _>>()?;
        let proposals = match &header {
            Some(header) => proposal_names(header, &columns)?,
            None => (1..=columns.len()).map(|number| number.to_string()).collect(),
        };
        Ok(Self { proposals, is_named: header.is_some(), votes })
    }
}

/// Whether a row is a header even though some of its names look like votes.
fn is_header(row: &Row) -> bool {
    let has = |name: &str| row.cells.iter().any(|cell| cell == name);
    let numbered = row.cells.len() > 1
        && row.cells.iter().zip(1..).all(|(cell, number)| cell.parse::<usize>() == Ok(number));
    // No ballot spells yes in both ways.
    numbered || has("X") && has("Y") || is_one_of(&VOTER_HEADINGS, &row.cells[0])
}

/// Sets aside, and checks, the columns that are empty, name the voters or hold remarks.
fn proposal_columns(Table { header, body }: &Table) -> Result<Vec<usize>, Problem> {
    let no_ballots = || Problem::Table("the table has no ballots".into());
    let width = body.first().ok_or_else(no_ballots)?.cells.len();
    let (mut proposals, mut voters) = (Vec::new(), Vec::new());
    for column in 0..width {
        let heading = header.as_ref().map(|row| row.cells[column].as_str());
        let is_headed = |headings: &[&str]| heading.is_some_and(|heading| is_one_of(headings, heading));
        let mut cells = body.iter().map(|row| row.cells[column].as_str());
        let has_vote = cells.clone().any(is_vote);
        if is_headed(&[""]) && cells.clone().all(str::is_empty) || is_headed(&REMARK_HEADINGS) && !has_vote {
            continue;
        }
        // A single cell that is no vote may be a mistyped one, so it takes two to make a list of names.
        let looks_like_names =
            is_headed(&[""]) || !has_vote && cells.clone().filter(|cell| !cell.is_empty()).count() > 1;
        if !(is_headed(&VOTER_HEADINGS) || looks_like_names && proposals.is_empty() && voters.is_empty()) {
            proposals.push(column);
        } else if cells.all(|cell| is_vote(cell) && cell.parse::<u8>().is_err()) {
            return Err(body[0]
                .problem(format!("column {} holds votes, but its heading is no proposal's", column + 1)));
        } else {
            voters.push(column);
        }
    }
    if proposals.is_empty() {
        return Err(no_ballots());
    }
    check_voters(body, &voters)?;
    Ok(proposals)
}

/// An empty cell or an abstention is not a yes.
fn vote(cell: &str) -> Option<bool> {
    match cell.to_lowercase().as_str() {
        "yes" | "y" | "true" | "x" => Some(true),
        "no" | "n" | "false" | "abstain" | "" => Some(false),
        number => match number.replace(',', ".").parse::<f64>() {
            Ok(1.0) => Some(true),
            Ok(0.0) => Some(false),
            _ => None,
        },
    }
}

fn is_vote(cell: &str) -> bool {
    !cell.is_empty() && vote(cell).is_some()
}

fn is_letter(cell: &str) -> bool {
    matches!(cell.as_bytes(), [letter] if letter.is_ascii_alphabetic())
}

fn is_one_of(words: &[&str], cell: &str) -> bool {
    words.contains(&cell.to_lowercase().replace(['_', '-'], " ").as_str())
}

/// The message leaves the cell out, since it is someone's vote.
fn read_vote(row: &Row, column: usize) -> Result<bool, Problem> {
    let hint = "; a column of names needs the heading \"voter\", and one of remarks \"notes\"";
    vote(&row.cells[column]).ok_or_else(|| {
        row.problem(format!("column {} is not a vote such as yes, no, 1 or 0{hint}", column + 1))
    })
}

fn check_voters(body: &[Row], columns: &[usize]) -> Result<(), Problem> {
    let voter = |row: &Row| {
        columns
            .iter()
            .map(|&column| row.cells[column].to_lowercase())
            .collect::<Vec<_>>()
            .join(" ")
            .trim()
            .to_owned()
    };
    if body.iter().all(|row| voter(row).is_empty()) {
        return Ok(());
    }
    let mut lines = HashMap::new();
    for row in body {
        let voter = voter(row);
        if voter.is_empty() {
            return Err(row.problem("it names no voter, though other rows do"));
        }
        if voter.split([' ', ':']).any(|word| SUMMARY_WORDS.contains(&word)) {
            return Err(row.problem("this looks like a row of totals; remove it, or rename the voter"));
        }
        if let Some(earlier) = lines.insert(voter, row.line) {
            return Err(row.problem(format!("it names the same voter as line {earlier}")));
        }
    }
    Ok(())
}

fn proposal_names(header: &Row, columns: &[usize]) -> Result<Vec<String>, Problem> {
    let mut names: Vec<String> = Vec::new();
    for &column in columns {
        let name = &header.cells[column];
        let fault = match name.len() {
            0 => "has no name".to_owned(),
            length if length > MAX_NAME_BYTES => format!("has a name longer than {MAX_NAME_BYTES} bytes"),
            _ if names.contains(name) => format!("repeats the name {name:?}"),
            _ => {
                names.push(name.clone());
                continue;
            }
        };
        return Err(header.problem(format!("column {} {fault}", column + 1)));
    }
    Ok(names)
}
