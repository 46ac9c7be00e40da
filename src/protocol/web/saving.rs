//! Writing the page's game trees as SGF. What the user has not changed comes from the text that was read.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::connection::Caller;
use super::count::stones_among;
use super::engine_pool::EnginePool;
use super::game_line::check_length;
use super::game_tree::{self, DEAD, ENGINE, GameTree, RESIGNS, SEATS, TIMES_OUT, last_node};
use super::{CallError, clock, lessons};
use crate::engine::Skill;
use crate::engine::review::Review;
use crate::go::game::Game;
use crate::go::records::{self, GameInfo, NodeId, Record, Tree};
use crate::go::rules::{Colour, Rules};
use crate::go::topology::Point;

/// One game of the file. It has a text if it was read, and a tree if it has been on the board.
#[derive(Deserialize)]
pub struct FileGame {
    text: Option<String>,
    tree: Option<GameTree>,
    /// Root properties to set, such as the date of a new game.
    #[serde(default)]
    info: BTreeMap<String, Option<String>>,
}

pub fn write(games: &[FileGame], engines: &EnginePool, caller: &Caller) -> Result<String, CallError> {
    let judge = |game: &Game| engines.lend(game, caller, |engine| engine.judge(game.state()).dead);
    let written = |game: &FileGame| {
        let Some(edited) = &game.tree else { return Ok(game.text.clone().unwrap_or_default()) };
        let mut update = game.update(edited)?;
        update.note_counts()?;
        update.note_result(&judge)?;
        update.note_review()?;
        Ok(game_tree::text_of(update.tree))
    };
    games.iter().map(written).collect()
}

impl FileGame {
    /// The record with the page's nodes and comments, and with the page's numbers for them.
    pub fn edited_tree(&self) -> Result<Tree, CallError> {
        Ok(self.update(self.tree.as_ref().ok_or_else(|| CallError::new("the game has no tree"))?)?.tree)
    }

    fn update<'a>(&self, edited: &'a GameTree) -> Result<TreeUpdate<'a>, CallError> {
        let (Self { text, info, .. }, start) = (self, edited.start.replay()?);
        let mut tree = text.as_deref().map_or_else(|| Ok(records::to_tree(&start)), game_tree::tree_of)?;
        for (name, value) in info.iter().filter(|(_, value)| value.is_some()) {
            if name.is_empty() || !name.bytes().all(|letter| letter.is_ascii_uppercase()) {
                return Err(CallError(format!("“{name:.40}” is not the name of a property")));
            }
            tree.root_mut().set_all(name, value);
        }
        if let Some(control) = edited.clock.as_deref().filter(|_| text.is_none()) {
            clock::write_control(tree.root_mut(), clock::control(control)?);
        }
        let before = GameTree::of(&tree, &Record::from_tree(&tree, &Rules::default(), None)?)?;
        let mut update = TreeUpdate { old_end: last_node(&tree), tree, start, before, edited };
        update.add_nodes()?;
        Ok(update)
    }
}

struct TreeUpdate<'a> {
    tree: Tree,
    start: Game,
    /// The page's tree as it was read, with the end of its main line, and as it is now.
    before: GameTree,
    old_end: NodeId,
    edited: &'a GameTree,
}

impl TreeUpdate<'_> {
    fn add_nodes(&mut self) -> Result<(), CallError> {
        let (nodes, topology) = (&self.edited.nodes, self.start.topology());
        let misfit = || CallError::new("the nodes do not make a tree that fits the record");
        game_tree::check_size(nodes.len())?;
        let mut ids: Vec<NodeId> = self.tree.nodes().collect();
        for node in nodes.get(ids.len()..).ok_or_else(misfit)? {
            let parent = *node.parent.and_then(|parent| ids.get(parent)).ok_or_else(misfit)?;
            let id = match &node.steps[..] {
                [] => self.tree.add_child(parent),
                [step] => {
                    let event = step.event(topology, Colour::Black)?;
                    records::add_event(&mut self.tree, parent, topology, &event)
                }
                _ => return Err(misfit()),
            };
            let loss = if node.is_timeout { TIMES_OUT } else { RESIGNS };
            self.tree[id].set_all(loss, node.resigned.map(|loser| loser.initial().to_string()));
            node.left.into_iter().for_each(|left| clock::write_left(&mut self.tree[id], left));
            ids.push(id);
        }
        for (id, node) in ids.into_iter().zip(nodes) {
            self.tree.arrange(id, &node.children);
            if self.before.nodes.get(id.number()).map_or("", |old| &old.comment) != node.comment {
                self.tree[id].set_all("C", Some(&node.comment).filter(|comment| !comment.is_empty()));
            }
        }
        Ok(())
    }

    /// The game after a node.
    fn game_at(&self, id: NodeId) -> Result<Game, CallError> {
        // A new node's parent has been checked, and an old one's is taken from the text.
        let node = |number: usize| self.before.nodes.get(number).unwrap_or(&self.edited.nodes[number]);
        let path: Vec<_> =
            std::iter::successors(Some(node(id.number())), |child| child.parent.map(node)).collect();
        let (steps, mut game) = (path.iter().rev().flat_map(|node| &node.steps), self.start.clone());
        check_length(steps.clone().count())?;
        steps.into_iter().try_for_each(|step| step.apply(&mut game))?;
        Ok(game)
    }

    /// The dead stones that the user has agreed to at a node, unless the record had the same.
    fn newly_dead(&self, id: NodeId) -> Option<&Vec<Point>> {
        let old = self.before.nodes.get(id.number()).and_then(|node| node.dead.as_ref());
        self.edited.nodes[id.number()].dead.as_ref().filter(|&dead| Some(dead) != old)
    }

    /// Writes `TB` and `TW` for other programs, and `KDEAD` too, since territory misses a dead stone beside a dame.
    fn note_counts(&mut self) -> Result<(), CallError> {
        for id in self.tree.nodes() {
            let Some(dead) = self.newly_dead(id) else { continue };
            let game = self.game_at(id)?;
            let (state, topology) = (game.state(), game.topology());
            if !state.awaits_dead_stones() {
                continue;
            }
            let dead = stones_among(state, dead)?;
            let territory = state.territory(&dead);
            let of = |colour| territory.iter().filter(|mark| mark.1 == colour).map(|mark| mark.0).collect();
            for (name, points) in [("TB", of(Colour::Black)), ("TW", of(Colour::White)), (DEAD, dead)] {
                match points[..] {
                    [] => self.tree[id].set(name, ""),
                    _ => self.tree[id].set_points(name, topology, &points),
                }
            }
        }
        Ok(())
    }

    /// `RE` is the main line's. A record's own stays unless the user has given that line another end, or has deleted the
    /// one that it had. Playing on from its end does neither, and nor does promoting a line that has no end.
    fn note_result(
        &mut self,
        judge: &dyn Fn(&Game) -> Result<Vec<Point>, CallError>,
    ) -> Result<(), CallError> {
        let line: Vec<NodeId> = self.tree.main_line().collect();
        let end = last_node(&self.tree);
        let (game, node) = (self.game_at(end)?, &self.edited.nodes[end.number()]);
        self.note_seats(&game);
        let has_result =
            |node: &NodeId| self.tree[*node].get("RE").is_some_and(|text| !text.trim().is_empty());
        let holder = line.iter().copied().find(has_result);
        let is_changed = match end == self.old_end {
            true => self.newly_dead(end).is_some(),
            false => holder.is_none() || !line.contains(&self.old_end),
        };
        let result = match (node.resigned, &node.dead) {
            _ if !is_changed => None,
            (Some(loser), _) => {
                Some(format!("{}+{}", loser.opponent().initial(), if node.is_timeout { 'T' } else { 'R' }))
            }
            _ if !game.state().is_over() => None,
            (None, Some(dead)) => game.state().result(&stones_among(game.state(), dead)?),
            (None, None) => game.state().result(&judge(&game)?),
        };
        let was_given_up =
            game_tree::loser_by_result(&self.tree).is_some() || self.tree[self.old_end].has(TIMES_OUT);
        if result.is_some() || was_given_up && self.is_deleted(self.old_end) {
            self.tree[holder.unwrap_or(Tree::ROOT)].set_all("RE", result);
        }
        if let [.., parent, _] = line[..] {
            let mut rest = self.tree[end].clone();
            rest.remove(RESIGNS);
            let is_told = node.resigned.is_some() && node.resigned == game_tree::loser_by_result(&self.tree);
            if is_told && rest.is_empty() && self.tree[parent].children().len() == 1 {
                self.tree.arrange(parent, &[]);
            }
        }
        Ok(())
    }

    /// Whether a node of the text is no longer in the tree.
    fn is_deleted(&self, id: NodeId) -> bool {
        let parent_of = |&node: &usize| self.before.nodes[node].parent;
        let is_cut =
            |node| parent_of(&node).is_some_and(|at| !self.edited.nodes[at].children.contains(&node));
        std::iter::successors(Some(id.number()), parent_of).any(is_cut)
    }

    /// Writes the main line's part of a review that was made in the page. One that came with the text is still in it.
    /// This comes last, since it adds nodes that the page does not have.
    fn note_review(&mut self) -> Result<(), CallError> {
        if !self.edited.has_new_review {
            return Ok(());
        }
        let record = Record::from_tree(&self.tree, &Rules::default(), None)?;
        let mut review = Review {
            evaluations: vec![None; record.nodes.len() + 1],
            lessons: Vec::new(),
            is_complete: self.edited.is_reviewed,
        };
        for (id, place) in lessons::places(&self.tree, &record) {
            let node = &self.edited.nodes[id.number()];
            review.evaluations[place] = review.evaluations[place].or(node.figures);
            review.is_complete &= review.evaluations[place].is_some();
            review.lessons.extend(node.lesson.as_deref().cloned());
        }
        review.write(&mut self.tree, &record);
        Ok(())
    }

    /// Writes `KSEAT`. In kalpa's own records the engine's seats also get its name, unless they have a person's.
    fn note_seats(&mut self, game: &Game) {
        let mut levels = self.edited.levels.clone();
        levels.retain(|_, level| *level != Skill::Level(0));
        let is_native = GameInfo::of(&self.tree).is_native();
        if levels == self.before.levels {
            return;
        }
        let root = self.tree.root_mut();
        root.set_all(SEATS, levels.iter().map(|(colour, level)| format!("{}:{level}", colour.initial())));
        for &colour in game.rules().colours().iter().filter(|_| is_native) {
            // A seat is named for the colour that it began with, which a swap changes.
            let seat = if game.state().turn().swapped { colour.opponent() } else { colour };
            let property = records::name_property(colour);
            if root.get(property).is_none_or(|name| name == ENGINE) {
                root.set_all(property, levels.contains_key(&seat).then_some(ENGINE));
            }
        }
    }
}
