//! The results of scripts as JUnit XML, which CI systems display. Jenkins refuses any attribute that its
//! `junit-10.xsd` lacks.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use regex::Regex;

use super::run::{TestCase, TestStatus, TestSuite};

type Xml = Writer<Vec<u8>>;

const NAME: &str = "kalpa regress";

/// Whether a file that begins like this is one of these reports. Those of version 0.1.0 have no name, and are known
/// by the order of their totals.
pub fn is_document(beginning: &str) -> bool {
    let unnamed = r#"tests="\d+" failures="\d+" errors="\d+" skipped="\d+" time="\d+\.\d{3}">"#;
    let pattern = format!(r#"^<\?xml [^>]*>\s*<testsuites (name="{NAME}"|{unnamed})"#);
    Regex::new(&pattern).expect("a fixed pattern").is_match(beginning)
}

/// One `testsuite` for each script, and one `testcase` for each test.
pub fn document(suites: &[TestSuite]) -> io::Result<Vec<u8>> {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let totals = totals(suites.iter().flat_map(|suite| &suite.cases));
    xml.create_element("testsuites")
        .with_attribute(("name", NAME))
        .with_attributes(
            totals.iter().filter(|(key, _)| *key != "skipped").map(|(key, value)| (*key, value.as_str())),
        )
        .write_inner_content(|xml| suites.iter().try_for_each(|suite| write_suite(xml, suite)))?;
    xml.get_mut().push(b'\n');
    Ok(xml.into_inner())
}

fn write_suite(xml: &mut Xml, suite: &TestSuite) -> io::Result<()> {
    let script = printable(&suite.path.to_string_lossy());
    xml.create_element("testsuite")
        .with_attributes([("name", script.as_str()), ("file", script.as_str())])
        .with_attributes(totals(suite.cases.iter()).iter().map(|(key, value)| (*key, value.as_str())))
        .write_inner_content(|xml| suite.cases.iter().try_for_each(|case| write_case(xml, &script, case)))
        .map(drop)
}

fn write_case(xml: &mut Xml, script: &str, case: &TestCase) -> io::Result<()> {
    let time = format!("{:.3}", case.took.as_secs_f64());
    let attributes = [("name", &*printable(&case.name)), ("classname", script), ("time", &time)];
    let element = xml.create_element("testcase").with_attributes(attributes);
    let Some(tag) = tag(case.status) else { return element.write_empty().map(drop) };
    let message = printable(&case.message);
    let line = case.line.map(|line| format!("{line}:")).unwrap_or_default();
    let write_message = |xml: &mut Xml| {
        let element = xml.create_element(tag).with_attribute(("message", message.as_str()));
        element.write_text_content(BytesText::new(&format!("{script}:{line} {message}"))).map(drop)
    };
    element.write_inner_content(write_message).map(drop)
}

/// The element that marks a case which did not simply pass.
fn tag(status: TestStatus) -> Option<&'static str> {
    match status {
        TestStatus::Passed => None,
        TestStatus::UnexpectedFailure | TestStatus::UnexpectedPass => Some("failure"),
        TestStatus::Malformed | TestStatus::Broken => Some("error"),
        TestStatus::KnownFailure | TestStatus::Ignored => Some("skipped"),
    }
}

fn totals<'a>(cases: impl Iterator<Item = &'a TestCase> + Clone) -> [(&'static str, String); 5] {
    let count = |wanted| cases.clone().filter(|case| tag(case.status) == Some(wanted)).count().to_string();
    [
        ("tests", cases.clone().count().to_string()),
        ("failures", count("failure")),
        ("errors", count("error")),
        ("skipped", count("skipped")),
        ("time", format!("{:.3}", cases.clone().fold(0.0, |sum, case| sum + case.took.as_secs_f64()))),
    ]
}

/// XML cannot hold these characters, even escaped.
fn printable(text: &str) -> String {
    let is_forbidden = |character: char| character.is_control() || "\u{fffe}\u{ffff}".contains(character);
    text.replace(is_forbidden, "\u{fffd}")
}
