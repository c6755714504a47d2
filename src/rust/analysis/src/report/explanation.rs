//! The lines from which a signature follows.

use super::signature::{Alternative, stated, type_source};
use crate::domain::{Key, Origin, OriginKind};
use crate::entries::Entry;
use crate::finding::Step;
use crate::results::Results;
use crate::summary::Shape;
use crate::wording::{Wording, described};

impl Results {
    /// In source order.
    pub fn explain(&self, entry: &Entry) -> Vec<Step> {
        let wording = Wording::new(&self.program, entry);
        let summary = &self.summaries[entry.function];
        let mut steps = Vec::new();
        for exit in summary.exits.iter().filter(|_| self.returned(entry).is_ok()) {
            let Some(shape) = exit.value.as_ref().and_then(|value| value.shape()) else { continue };
            self.explain_value(shape, "the result", &wording, &mut steps);
            let source = type_source(shape).or(shape.inputs.first().filter(|_| shape.exact));
            let evidence = source.and_then(|path| Some((path, &summary.usage.get(path)?.evidence)));
            for (path, origin) in
                evidence.into_iter().flat_map(|(path, origins)| origins.iter().map(move |origin| (path, origin)))
            {
                let note =
                    format!("{} narrows the type of {}", described(&self.program, origin.kind), wording.input(path));
                steps.push(Step { span: self.span(origin.location), note });
            }
            let names = shape.names().unwrap_or_default();
            let has_elements = shape.element_types().is_some();
            for (key, part) in shape.slots.iter().filter_map(|(key, part)| Some((key, part.shape()?))) {
                let role = match key {
                    Key::Element(index) if has_elements => match names.get(index.constant as usize) {
                        Some(name) => format!("`{name}`"),
                        None => format!("element {}", index.constant + 1),
                    },
                    Key::Attribute(name) if part.origins != shape.origins => format!("its {name}"),
                    _ => continue,
                };
                self.explain_value(part, &role, &wording, &mut steps);
            }
            let note = format!("returns {}", Alternative::of(shape, &wording));
            steps.extend(exit.returns.iter().map(|location| Step { span: self.span(*location), note: note.clone() }));
        }
        // Without debug info there is no order but that of discovery.
        steps.sort_by_key(|step| {
            (step.span.as_ref().map(|at| (at.file.clone(), at.line)), step.note.starts_with("returns"))
        });
        let mut seen = std::collections::BTreeSet::new();
        steps.retain(|step| seen.insert((step.span.as_ref().map(|at| (at.file.clone(), at.line)), step.note.clone())));
        steps
    }

    fn explain_value(&self, shape: &Shape, role: &str, wording: &Wording, steps: &mut Vec<Step>) {
        for Origin { location, kind } in shape.origins.iter() {
            let source = match (kind, shape.inputs.first()) {
                (OriginKind::Parameter, Some(path)) if shape.inputs.len() == 1 => {
                    format!("the argument {}", wording.input(path))
                }
                _ => described(&self.program, kind),
            };
            let verdict =
                stated(shape.types()).map_or("its type becomes unknown here".to_owned(), |types| types.to_string());
            steps.push(Step { span: self.span(location), note: format!("{role} comes from {source}: {verdict}") });
        }
    }
}
