//! Lists as people save and spell them.

#![cfg(test)]

use cipherlift_formats::items::{Items, Place};

fn read(text: &str) -> Result<String, String> {
    read_at(text, Place::Unstated)
}

fn read_at(text: &str, place: Place) -> Result<String, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), text).unwrap();
    Items::read(file.path(), &place, 300)
        .map(|list| list.items.join(" | "))
        .map_err(|error| error.to_string())
}

#[test]
fn spellings_of_one_item_are_equal() {
    for (normal, spellings) in [
        ("10.1.2.3", "10.1.2.3\n010.001.002.003\n::FFFF:10.1.2.3\n10.1.2.3/32\n10.1.2[.]3\n\"10.1.2.3\""),
        ("2001:db8::1", "2001:DB8:0:0:0:0:0:1\n[2001:0db8::0001]\n2001:db8::1/128"),
        ("xn--bcher-kva.example", "Bücher.example.\nXN--BCHER-KVA.example\nbu\u{308}cher[.]example malware"),
        (
            "0123456789abcdef0123456789abcdef",
            "0x0123456789ABCDEF0123456789ABCDEF\n0123456789abcdef0123456789abcdef  a.exe",
        ),
        ("http://a.example/Path", "HTTP://A.example/Path\nhxxp://a[.]example/Path"),
        ("josé de la cruz", "José  de la Cruz\n JOSE\u{301} DE LA CRUZ "),
    ] {
        assert_eq!(read(spellings).as_deref(), Ok(normal));
    }
}

#[test]
fn every_layout_of_one_list_reads_alike() {
    for text in [
        "10.0.0.2\n10.0.0.3\n10.0.0.9",
        "# A feed, updated daily\r\n\r\n10.0.0.9 # a scanner\r\n10.0.0.2/31\r\n10.0.0.3\r\n",
        "10.0.0.2\t4\n10.0.0.3\t1\n10.0.0.9\n",
        "10.0.0.2#4\n10.0.0.3,seen twice\n10.0.0.9 ; SBL1\n10.0.0.9\n10.0.0.9",
        "\u{feff}Our blocklist;;\n;;\nseen;Source IP;hits\n2027-01-01;10.0.0.2;4\n2027-01-01;10.0.0.3;1\n2027-01-02;10.0.0.9;1\n",
        "ip_address\r10.0.0.3/31\r10.0.0.9",
    ] {
        assert_eq!(read(text).as_deref(), Ok("10.0.0.2 | 10.0.0.3 | 10.0.0.9"), "{text:?}");
    }
}

#[test]
fn text_is_kept_whole() {
    let text = "#1 plumbing\napple\nflat # 2\nflat # 3\nhttp://a.example/x#y\nj.smith junior\nsmith, john";
    assert_eq!(read(text), Ok(text.replace('\n', " | ")));
    assert_eq!(read("Name,Age\n\"Smith, John\",40\nAna,30").as_deref(), Ok("ana | smith, john"));
    assert_eq!(read("apple\n10.0.0.1\npear").as_deref(), Ok("10.0.0.1 | apple | pear"));
    assert_eq!(read("# nothing yet\n").as_deref(), Ok(""));
}

#[test]
fn items_are_found_in_hosts_files_and_tables_or_the_user_is_asked() {
    let hosts = "127.0.0.1\tlocalhost\nfe80::1%lo0\tlocalhost\n0.0.0.0\ta.example b.example # ads\n127.0.0.1\tc.example";
    assert_eq!(read(hosts).as_deref(), Ok("a.example | b.example | c.example"));
    assert_eq!(
        read("id,email\n1,Ana@a.example\n2,bo@a.example").as_deref(),
        Ok("ana@a.example | bo@a.example")
    );
    assert_eq!(read("#1,10.0.0.1\n#2,10.0.0.2").as_deref(), Ok("10.0.0.1 | 10.0.0.2"));
    assert_eq!(
        read("a.example,feed.example\nb.example,feed.example").as_deref(),
        Ok("a.example | b.example")
    );
    assert_eq!(read("apple,3\npear,4").as_deref(), Ok("apple | pear"));

    let (names, flows) = ("Smith, John\nSmith, Jane", "src,dst\n10.0.0.1,10.0.0.2\n10.0.0.3,10.0.0.4");
    assert_eq!(read("fw.example,10.0.0.1\nfw.example,10.0.0.2").as_deref(), Ok("10.0.0.1 | 10.0.0.2"));
    assert_eq!(read("id,site\n#1,a.example\n#2,b.example").as_deref(), Ok("a.example | b.example"));
    assert_eq!(read("phone,status\n555,on\n556,on").as_deref(), Ok("555 | 556"));
    assert_eq!(read("10.0.0.1\n;10.0.0.9\n10.0.0.2").as_deref(), Ok("10.0.0.1 | 10.0.0.2"));
    for text in [names, flows, "no,phone\n1,555\n2,556", "10.0.0.1, 10.0.0.2, 10.0.0.3"] {
        assert!(read(text).unwrap_err().contains("choose with --column"), "{text:?}");
    }
    assert_eq!(read_at(names, Place::WholeLines).as_deref(), Ok("smith, jane | smith, john"));
    for column in ["DST", "2"] {
        assert_eq!(read_at(flows, Place::Column(column.into())).as_deref(), Ok("10.0.0.2 | 10.0.0.4"));
    }
    assert!(read_at(flows, Place::Column("3".into())).unwrap_err().contains("no column 3"));
}

#[test]
fn blocks_count_once_and_large_ones_are_refused_by_line() {
    assert_eq!(read("10.0.0.0/24\n10.0.0.128/25\n10.0.0.0/24").unwrap().split(" | ").count(), 256);
    for (text, cause) in [
        ("10.0.0.1\n\n224.0.0.0/3", "line 3: this block takes the list past its limit of 300"),
        ("::/0", "line 1: this block"),
        ("10.0.1.0/26\n10.0.0.0/24", "line 2: this block"),
        ("10.0.0.0/33", "prefix length"),
        ("10.0.0.1-10.0.0.9", "or a range"),
        ("10.0.0.1 to 10.0.0.9", "or a range"),
        ("10.0.0.1-50", "or a range"),
        ("10.0.0.*", "or a range"),
        ("a.example b.example", "several items"),
        ("10.0.0.0 255.255.255.0", "or a range"),
        ("ip,hits\n10.0.0.1,1\n,2\n10.0.0.2,1", "line 3: column 1 has no item"),
        ("apple\n\"pear\nplum", "line 2: a cell runs on"),
    ] {
        let message = read(text).unwrap_err();
        assert!(message.contains(cause), "{text:?}: {message}");
    }
}
