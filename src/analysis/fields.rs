//! The fields of one query, each read with its own message for a wrong value.

use std::ops::RangeInclusive;

use serde::Deserialize;
use serde_json::{Map, Value};

/// An error or a warning about one field.
#[derive(Debug)]
pub struct Fault {
    pub field: String,
    pub text: String,
}

impl Fault {
    pub fn new(field: &str, text: impl ToString) -> Self {
        Self { field: field.to_owned(), text: text.to_string() }
    }
}

pub struct Fields<'a> {
    object: &'a Map<String, Value>,
    read: Vec<&'static str>,
}

impl<'a> Fields<'a> {
    pub fn new(object: &'a Map<String, Value>) -> Self {
        Self { object, read: vec!["id"] }
    }

    pub fn raw(&mut self, field: &'static str) -> Option<&'a Value> {
        self.read.push(field);
        self.object.get(field)
    }

    /// `wanted` completes the sentence "Must be".
    pub fn get<T: Deserialize<'a>>(&mut self, field: &'static str, wanted: &str) -> Result<Option<T>, Fault> {
        self.raw(field)
            .map(T::deserialize)
            .transpose()
            .map_err(|_| Fault::new(field, format!("Must be {wanted}")))
    }

    pub fn needed<T: Deserialize<'a>>(&mut self, field: &'static str, wanted: &str) -> Result<T, Fault> {
        self.get(field, wanted)?.ok_or_else(|| Fault::new(field, format!("Must be given, as {wanted}")))
    }

    pub fn switch(&mut self, field: &'static str) -> Result<bool, Fault> {
        Ok(self.get(field, "true or false")?.unwrap_or(false))
    }

    pub fn within<T>(
        &mut self,
        field: &'static str,
        kind: &str,
        range: RangeInclusive<T>,
    ) -> Result<Option<T>, Fault>
    where
        T: Deserialize<'a> + PartialOrd + std::fmt::Display,
    {
        let wanted = format!("{kind} from {} to {}", range.start(), range.end());
        match self.get(field, &wanted)? {
            Some(value) if !range.contains(&value) => Err(Fault::new(field, format!("Must be {wanted}"))),
            value => Ok(value),
        }
    }

    pub fn unread(&self) -> impl Iterator<Item = &str> {
        self.object.keys().map(String::as_str).filter(|field| !self.read.contains(field))
    }
}
