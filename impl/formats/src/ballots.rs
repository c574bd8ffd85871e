//! Ballot tables: a row for each voter and a column for each proposal.

use std::collections::HashMap;
use std::path::Path;

use crate::table::{Row, Table, split_rows};
use crate::{AtPath, Problem, Result, read_text};

/// The most proposals in one vote.
pub const MAX_PROPOSALS: usize = 1024;
/// The longest name of a proposal, in bytes.
pub const MAX_NAME_BYTES: usize = 1024;

/// Headings that mark the first column as naming the voters.
const VOTER_HEADINGS: [&str; 14] = [
    "",
    "#",
    "id",
    "voter",
    "voters",
    "voter id",
    "voter name",
    "name",
    "names",
    "member",
    "party",
    "user",
    "email",
    "ballot",
];

/// The content of a ballot table.
#[derive(Debug, PartialEq, Eq)]
pub struct Ballots {
    /// The header's names; without a header, the numbers from 1.
    pub proposals: Vec<String>,
    /// For each voter, whether each proposal has their yes.
    pub votes: Vec<Vec<bool>>,
}

impl Ballots {
    /// Reads a table; `docs/voting.md` lists the forms that it may take.
    pub fn read(path: &Path) -> Result<Self> {
        split_rows(&read_text(path)?).and_then(Self::from_rows).at(path)
    }

    fn from_rows(rows: Vec<Row>) -> Result<Self, Problem> {
        // X, Y and N are names where one row has them and the others spell their votes otherwise.
        let has_vote =
            |row: &Row, letter: bool| row.cells.iter().any(|cell| is_vote(cell) && is_letter(cell) == letter);
        let letters_are_names = rows.iter().filter(|row| has_vote(row, true)).count() == 1
            && rows.iter().any(|row| has_vote(row, false));
        let is_surely_vote = |cell: &String| is_vote(cell) && !(letters_are_names && is_letter(cell));
        let is_header = |row: &Row| {
            let numbered = row.cells.len() > 1
                && row.cells.iter().zip(1..).all(|(cell, number): (_, usize)| cell.parse() == Ok(number));
            numbered || !row.cells[0].is_empty() && is_voter_heading(&row.cells[0])
        };
        let Table { header, body } =
            Table::new(rows, |row| !is_header(row) && row.cells.iter().any(is_surely_vote))?;
        let width =
            body.first().ok_or_else(|| Problem::Table("the table has no ballots".into()))?.cells.len();

        let heading = |column: usize| header.as_ref().map(|row| row.cells[column].as_str());
        let is_used = |column: &usize| {
            heading(*column) != Some("") || body.iter().any(|row| !row.cells[*column].is_empty())
        };
        let mut columns: Vec<usize> = (0..width).filter(is_used).collect();
        if let [first, _, ..] = columns[..] {
            let is_label = |row: &Row| !row.cells[first].is_empty() && !is_vote(&row.cells[first]);
            if heading(first).is_some_and(is_voter_heading) || body.iter().all(is_label) {
                check_voters(&body, columns.remove(0))?;
            }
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
        Ok(Self { proposals, votes })
    }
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

fn is_voter_heading(cell: &str) -> bool {
    VOTER_HEADINGS.contains(&cell.to_lowercase().replace(['_', '-'], " ").as_str())
}

/// The message leaves the cell out, since it is someone's vote.
fn read_vote(row: &Row, column: usize) -> Result<bool, Problem> {
    let hint = if column == 0 { "; if this column names the voters, head it \"voter\"" } else { "" };
    vote(&row.cells[column]).ok_or_else(|| {
        row.problem(format!("column {} is not a vote such as yes, no, 1 or 0{hint}", column + 1))
    })
}

fn check_voters(body: &[Row], column: usize) -> Result<(), Problem> {
    let mut lines = HashMap::new();
    for row in body.iter().filter(|row| !row.cells[column].is_empty()) {
        let voter = row.cells[column].to_lowercase();
        if matches!(voter.trim_end_matches(':'), "total" | "totals" | "sum") {
            return Err(row.problem("a row of totals is not a ballot; remove it"));
        }
        if let Some(earlier) = lines.insert(voter, row.line) {
            return Err(row.problem(format!("column {} names the same voter as line {earlier}", column + 1)));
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
