//! The lines from which a signature follows.

use super::signature::{Alternative, stated, type_source};
use super::wording::{Wording, origin};
use super::{Entry, Step};
use crate::Analysis;
use crate::domain::{Event, Key, Note};
use crate::shape::Shape;

impl Analysis {
    /// In source order.
    pub fn explain(&self, entry: &Entry) -> Vec<Step> {
        let wording = Wording::new(&self.program, entry);
        let summary = &self.summaries[entry.function];
        let mut steps = Vec::new();
        for exit in summary.exits.iter().filter(|_| self.results(entry).is_ok()) {
            let Some(shape) = exit.value.as_ref().and_then(|value| value.shape()) else { continue };
            self.explain_value(shape, "the result", &wording, &mut steps);
            let source = type_source(shape).or(shape.inputs.first().filter(|_| shape.exact));
            let evidence = source.and_then(|path| Some((path, &summary.usage.get(path)?.evidence)));
            for (path, note) in
                evidence.into_iter().flat_map(|(path, notes)| notes.iter().map(move |note| (path, note)))
            {
                let note_text =
                    format!("{} narrows the type of {}", origin(&self.program, note.event), wording.input(path));
                steps.push(Step { line: self.line(note.location), note: note_text });
            }
            let names = shape.names().unwrap_or_default();
            let has_elements = shape.element_types().is_some();
            for (key, part) in shape.slots.iter().filter_map(|(key, part)| Some((key, part.shape()?))) {
                let role = match key {
                    Key::Element(index) if has_elements => match names.get(index.constant as usize) {
                        Some(name) => format!("`{name}`"),
                        None => format!("element {}", index.constant + 1),
                    },
                    Key::Attribute(name) if part.notes != shape.notes => format!("its {name}"),
                    _ => continue,
                };
                self.explain_value(part, &role, &wording, &mut steps);
            }
            let note = format!("returns {}", Alternative::of(shape, &wording));
            steps.extend(exit.returns.iter().map(|location| Step { line: self.line(*location), note: note.clone() }));
        }
        // Without debug info there is no order but that of discovery.
        steps.sort_by_key(|step| {
            (step.line.as_ref().map(|at| (at.file.clone(), at.line)), step.note.starts_with("returns"))
        });
        let mut seen = std::collections::BTreeSet::new();
        steps.retain(|step| seen.insert((step.line.as_ref().map(|at| (at.file.clone(), at.line)), step.note.clone())));
        steps
    }

    fn explain_value(&self, shape: &Shape, role: &str, wording: &Wording, steps: &mut Vec<Step>) {
        for Note { location, event } in shape.notes.iter() {
            let source = match (event, shape.inputs.first()) {
                (Event::Parameter, Some(path)) if shape.inputs.len() == 1 => {
                    format!("the argument {}", wording.input(path))
                }
                _ => origin(&self.program, event),
            };
            let verdict =
                stated(shape.types()).map_or("its type becomes unknown here".to_owned(), |types| types.to_string());
            steps.push(Step { line: self.line(location), note: format!("{role} comes from {source}: {verdict}") });
        }
    }
}
