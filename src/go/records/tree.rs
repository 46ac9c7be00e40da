//! A game tree held in one flat list, so that no depth of nesting needs recursion.

use std::fmt;
use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::points::MOVES;
use super::warnings::Fidelity;
use crate::go::rules::Colour;

/// The writer starts a new line before a node once a line is this many bytes long.
const LINE_WIDTH: usize = 72;

/// A node's place in its [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(u32);

/// One game of a collection, with all its variations.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    nodes: Vec<SgfNode>,
    /// What was assumed or skipped in the text that it was read from.
    pub warnings: Vec<String>,
    pub fidelity: Fidelity,
}

/// A node's properties, in the order they were written. A name may occur twice.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SgfNode {
    properties: Vec<Property>,
    children: SmallVec<[NodeId; 2]>,
}

#[derive(Clone, Debug, PartialEq)]
struct Property {
    name: String,
    /// Still escaped: only then can `a\:b` and `a:b` be written back as they came.
    values: Vec<String>,
}

impl Default for Tree {
    fn default() -> Self {
        Tree { nodes: vec![SgfNode::default()], warnings: Vec::new(), fidelity: Fidelity::Whole }
    }
}

impl NodeId {
    /// Nodes are numbered in the order in which they were added, so a parent comes before its children.
    pub fn number(self) -> usize {
        self.0 as usize
    }
}

impl Tree {
    pub const ROOT: NodeId = NodeId(0);

    /// A game of Go with nothing known of it yet.
    pub(super) fn of_go() -> Self {
        let mut tree = Self::default();
        [("GM", "1"), ("FF", "4"), ("CA", "UTF-8")]
            .iter()
            .for_each(|(name, text)| tree.root_mut().set(name, text));
        tree
    }

    /// Adds an empty node as the last child of `parent`.
    pub fn add_child(&mut self, parent: NodeId) -> NodeId {
        let child = NodeId(self.nodes.len() as u32);
        self.nodes.push(SgfNode::default());
        self[parent].children.push(child);
        child
    }

    /// Every node by its number, even one that [`Tree::arrange`] has left out.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    /// Keeps only those children of `parent` that have these numbers, in this order.
    pub fn arrange(&mut self, parent: NodeId, numbers: &[usize]) {
        let mut own: rustc_hash::FxHashMap<usize, NodeId> =
            self[parent].children.iter().map(|&child| (child.number(), child)).collect();
        self[parent].children = numbers.iter().filter_map(|number| own.remove(number)).collect();
    }

    /// The root, its first child, and so on.
    pub fn main_line(&self) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(Tree::ROOT), |&node| self[node].children.first().copied())
    }

    pub fn root(&self) -> &SgfNode {
        &self[Tree::ROOT]
    }

    pub fn root_mut(&mut self) -> &mut SgfNode {
        &mut self[Tree::ROOT]
    }
}

impl Index<NodeId> for Tree {
    type Output = SgfNode;

    fn index(&self, node: NodeId) -> &SgfNode {
        &self.nodes[node.0 as usize]
    }
}

impl IndexMut<NodeId> for Tree {
    fn index_mut(&mut self, node: NodeId) -> &mut SgfNode {
        &mut self.nodes[node.0 as usize]
    }
}

impl SgfNode {
    pub fn children(&self) -> &[NodeId] {
        &self.children
    }

    /// Every value of the property, as plain text.
    pub fn values(&self, name: &str) -> impl Iterator<Item = String> {
        let properties = self.properties.iter().filter(move |property| property.name == name);
        properties.flat_map(|property| &property.values).map(|value| unescape(value))
    }

    /// The property's first value, as plain text.
    pub fn get(&self, name: &str) -> Option<String> {
        self.values(name).next()
    }

    /// The node's moves in the order written. There is at most one, unless a property has several values.
    pub fn moves(&self) -> impl Iterator<Item = (Colour, String)> {
        self.properties.iter().flat_map(|property| {
            let mover = MOVES.iter().filter(|(name, _)| *name == property.name);
            mover.flat_map(|&(_, colour)| property.values.iter().map(move |value| (colour, unescape(value))))
        })
    }

    /// Each property's name and values, still escaped.
    pub(super) fn properties(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.properties.iter().map(|property| (&*property.name, &*property.values))
    }

    pub fn is_empty(&self) -> bool {
        self.properties.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.properties.iter().any(|property| property.name == name)
    }

    /// Gives the property one value. The text may hold any character.
    pub fn set(&mut self, name: &str, text: impl AsRef<str>) {
        self.set_all(name, [text]);
    }

    /// Replaces the property's values; with none it removes the property.
    pub fn set_all(&mut self, name: &str, texts: impl IntoIterator<Item = impl AsRef<str>>) {
        let place = self.properties.iter().position(|property| property.name == name);
        self.remove(name);
        let values: Vec<_> = texts.into_iter().map(|text| escape(text.as_ref())).collect();
        if !values.is_empty() {
            let place = place.unwrap_or(self.properties.len());
            self.properties.insert(place, Property { name: name.to_owned(), values });
        }
    }

    /// Adds to the comment, on a new line. An empty text adds nothing.
    pub(super) fn add_comment(&mut self, text: &str) {
        let mut comments = self.properties.iter_mut().filter(|property| property.name == "C");
        match comments.find_map(|comment| comment.values.last_mut()) {
            _ if text.is_empty() => {}
            Some(comment) => comment.extend(["\n", &escape(text)]),
            None => self.set("C", text),
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.properties.retain(|property| property.name != name);
    }

    pub(super) fn push_escaped(&mut self, name: String, values: Vec<String>) {
        self.properties.push(Property { name, values });
    }

    /// A repeated property is written once with all its values, as FF[4] demands.
    fn write(&self, out: &mut String) {
        out.push(';');
        let mut order: Vec<_> = self.properties.iter().collect();
        let mut first_seen = rustc_hash::FxHashMap::default();
        for (place, property) in order.iter().enumerate() {
            first_seen.entry(&property.name).or_insert(place);
        }
        order.sort_by_key(|property| first_seen[&property.name]);
        for same in order.chunk_by(|a, b| a.name == b.name) {
            out.push_str(&same[0].name);
            let values = same.iter().flat_map(|property| &property.values).map(String::as_str);
            let values: Vec<_> = values.collect();
            // A comment has one value, and readers drop any more.
            if same[0].name == "C" {
                write_value(&values.join("\n"), out);
            } else {
                values.iter().for_each(|value| write_value(value, out));
            }
        }
    }
}

/// A text that ends like the first half of a property gets that `[` escaped, so that it cannot be read as a lost `]`.
fn write_value(value: &str, out: &mut String) {
    let (head, tail) = value.split_at(value.rfind(['[', ']']).unwrap_or(0));
    let is_doubtful = tail.starts_with('[') && head.ends_with(|last: char| last.is_ascii_uppercase());
    out.extend(["[", head, if is_doubtful { "\\" } else { "" }, tail, "]"]);
}

fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace(']', "\\]")
}

fn unescape(value: &str) -> String {
    let mut text = String::with_capacity(value.len());
    let mut characters = value.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
        } else {
            // An escaped line break is only there to wrap the file.
            text.extend(characters.next().filter(|&escaped| escaped != '\n'));
        }
    }
    text
}

/// The tree as SGF text, ending in a line break.
impl fmt::Display for Tree {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        enum Task {
            Write { node: NodeId, opens: bool },
            Close,
        }
        let mut out = String::new();
        let mut line_start = 0;
        let mut tasks = vec![Task::Write { node: Tree::ROOT, opens: true }];
        while let Some(task) = tasks.pop() {
            let Task::Write { node, opens } = task else {
                out.push(')');
                continue;
            };
            if node != Tree::ROOT && (opens || out.len() - line_start >= LINE_WIDTH) {
                out.push('\n');
                line_start = out.len();
            }
            if opens {
                out.push('(');
                tasks.push(Task::Close);
            }
            self[node].write(&mut out);
            let children = &self[node].children;
            tasks.extend(children.iter().rev().map(|&node| Task::Write { node, opens: children.len() > 1 }));
        }
        // Left bare, these two characters would make a reader take the file for ISO-2022-JP.
        writeln!(formatter, "{}", out.replace("\x1B$", "\x1B\\$"))
    }
}
