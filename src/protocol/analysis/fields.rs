//! The fields of one query, each read with its own message for a wrong value.

use std::ops::RangeInclusive;

use serde::Deserialize;
use serde_json::{Map, Value};

/// An error or a warning about one field.
#[derive(Debug)]
pub struct FieldError {
    pub field: String,
    pub text: String,
}

impl FieldError {
    pub fn new(field: &str, text: impl ToString) -> Self {
        Self { field: field.to_owned(), text: text.to_string() }
    }
}

pub struct QueryFields<'a> {
    object: &'a Map<String, Value>,
    read: Vec<&'static str>,
}

impl<'a> QueryFields<'a> {
    pub fn new(object: &'a Map<String, Value>) -> Self {
        Self { object, read: vec!["id"] }
    }

    pub fn raw(&mut self, field: &'static str) -> Option<&'a Value> {
        self.read.push(field);
        self.object.get(field)
    }

    /// `wanted` completes the sentence "Must be".
    pub fn get<T: Deserialize<'a>>(
        &mut self,
        field: &'static str,
        wanted: &str,
    ) -> Result<Option<T>, FieldError> {
        self.raw(field)
            .map(T::deserialize)
            .transpose()
            .map_err(|_| FieldError::new(field, format!("Must be {wanted}")))
    }

    pub fn required<T: Deserialize<'a>>(
        &mut self,
        field: &'static str,
        wanted: &str,
    ) -> Result<T, FieldError> {
        self.get(field, wanted)?.ok_or_else(|| FieldError::new(field, format!("Must be given, as {wanted}")))
    }

    pub fn flag(&mut self, field: &'static str) -> Result<bool, FieldError> {
        Ok(self.get(field, "true or false")?.unwrap_or(false))
    }

    pub fn within<T>(
        &mut self,
        field: &'static str,
        kind: &str,
        range: RangeInclusive<T>,
    ) -> Result<Option<T>, FieldError>
    where
        T: Deserialize<'a> + PartialOrd + std::fmt::Display,
    {
        let wanted = format!("{kind} from {} to {}", range.start(), range.end());
        match self.get(field, &wanted)? {
            Some(value) if !range.contains(&value) => {
                Err(FieldError::new(field, format!("Must be {wanted}")))
            }
            value => Ok(value),
        }
    }

    pub fn unread(&self) -> impl Iterator<Item = &str> {
        self.object.keys().map(String::as_str).filter(|field| !self.read.contains(field))
    }
}
