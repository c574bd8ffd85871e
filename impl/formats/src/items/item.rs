//! One item of a list, normalised so that all its spellings are equal.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ops::RangeInclusive;

use unicode_normalization::UnicodeNormalization;

/// The lengths in hex of MD5, SHA-1 and the SHA-2 family.
const HASH_LENGTHS: [usize; 6] = [32, 40, 56, 64, 96, 128];
pub(super) const SEVERAL: &str = "it has several items or a range; give one item or CIDR block on each line";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sort {
    Address,
    Domain,
    Hash,
    Email,
    Url,
    Text,
}

pub(super) enum Item {
    /// One address or a CIDR block. IPv4 lies in its mapped range of IPv6.
    Block(RangeInclusive<u128>),
    Spelled(Sort, String),
}

impl Item {
    /// Reads the whole of `text` as one item; an error says why something like an address is none.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let text: String = text.nfc().collect();
        // Threat reports write a dot as "[.]", so that nobody follows the link.
        let dotted = text.replace("[.]", ".");
        let word = dotted.to_lowercase();
        if let Some(block) = block(&word)? {
            return Ok(Self::Block(block));
        }
        let hex = word.strip_prefix("0x").unwrap_or(&word);
        let recognised = if HASH_LENGTHS.contains(&hex.len())
            && hex.bytes().all(|byte| byte.is_ascii_hexdigit())
        {
            Some((Sort::Hash, hex.to_owned()))
        } else if word.contains(' ') {
            None
        } else if let Some((scheme, rest)) =
            dotted.split_once("://").filter(|(scheme, _)| scheme.chars().all(char::is_alphanumeric))
        {
            // Only a path's letter case matters.
            let (host, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
            Some((
                Sort::Url,
                format!("{}://{}{path}", scheme.to_lowercase().replace("hxxp", "http"), host.to_lowercase()),
            ))
        } else if let Some((user, host)) = word.split_once('@') {
            domain(host).map(|host| (Sort::Email, format!("{user}@{host}")))
        } else {
            domain(&word).map(|name| (Sort::Domain, name))
        };
        let (sort, spelling) = recognised.unwrap_or_else(|| (Sort::Text, text.to_lowercase()));
        Ok(Self::Spelled(sort, spelling))
    }

    /// What `text` is; a faulty address still counts as an address.
    pub fn sort_of(text: &str) -> Sort {
        match Self::parse(text) {
            Ok(Self::Spelled(sort, _)) => sort,
            _ => Sort::Address,
        }
    }
}

/// The shortest usual spelling of an address.
pub(super) fn spell(address: u128) -> String {
    IpAddr::from(Ipv6Addr::from(address)).to_canonical().to_string()
}

fn block(word: &str) -> Result<Option<RangeInclusive<u128>>, &'static str> {
    let is_end = |to: &str| address(to).is_some() || to.parse::<u8>().is_ok();
    let is_range =
        word.split_once('-').is_some_and(|(from, to)| address(from.trim()).is_some() && is_end(to.trim()));
    if is_range || word.ends_with(".*") && address(&word.replace('*', "0")).is_some() {
        return Err(SEVERAL);
    }
    let (host, prefix) = word.split_once('/').map_or((word, None), |(host, prefix)| (host, Some(prefix)));
    let Some((address, bits)) = address(host) else { return Ok(None) };
    let free_bits = match prefix {
        None => 0,
        Some(path) if !path.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') => return Ok(None),
        Some(prefix) => prefix
            .parse()
            .ok()
            .and_then(|fixed| bits.checked_sub(fixed))
            .ok_or("the prefix length of this block is not valid")?,
    };
    let mask = u128::MAX.checked_shr(128 - free_bits).unwrap_or(0);
    Ok(Some(address & !mask..=address | mask))
}

/// An address with the number of its bits. Octets padded with zeros are decimal, as lists mean them.
fn address(text: &str) -> Option<(u128, u32)> {
    let octets: Option<Vec<u8>> =
        text.split('.').map(|octet| octet.parse().ok().filter(|_| !octet.starts_with('+'))).collect();
    if let Some(Ok(octets)) = octets.map(<[u8; 4]>::try_from) {
        return Some((Ipv4Addr::from(octets).to_ipv6_mapped().into(), 32));
    }
    let bare = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    Some((bare.parse::<Ipv6Addr>().ok()?.into(), 128))
}

fn domain(word: &str) -> Option<String> {
    let ascii = idna::domain_to_ascii(word.strip_suffix('.').unwrap_or(word)).ok()?;
    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    let (_, last) = ascii.rsplit_once('.')?;
    let is_top_level =
        last.starts_with("xn--") || last.len() > 1 && last.bytes().all(|byte| byte.is_ascii_alphabetic());
    (ascii.split('.').all(is_label) && is_top_level).then_some(ascii)
}
