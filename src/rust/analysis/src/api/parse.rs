//! Reads one row of the API table.

use super::contract::{
    Contract, Extent, Guard, Handling, Model, Outcome, Place, Role, Source, TypeSource, Use, Word, Writes,
};
use super::wrapper::Wrapper;
use crate::types::TypeSet;

type Parsed<T> = Result<T, String>;

pub fn row(effects: &str, result: &str, arguments: &str) -> Parsed<Contract> {
    let arguments: Vec<&str> = arguments.split(';').map(str::trim).collect();
    let reader = Reader { arity: arguments.len() };
    let mut words = Words::new(effects);
    words.flag("jumps");
    let mut contract = Contract {
        collects: words.flag("collects"),
        raises: words.flag("raises"),
        never_returns: words.flag("noreturn"),
        catches: words.flag("catches"),
        evaluates: words.flag("evaluates"),
        is_variable: words.flag("variable"),
        handling: handling(&mut words),
        model: words.value("model").map(model).transpose()?,
        result: reader.outcome(result)?,
        variadic: arguments.last().is_some_and(|last| last.starts_with("...")),
        parameters: Vec::new(),
    };
    words.finish()?;
    // Nothing can be used after a collection from which there is no return.
    contract.collects &= !contract.never_returns;
    contract.evaluates |= contract.collects && contract.raises;
    for argument in arguments {
        let mut parameter = reader.parameter(argument.trim_start_matches("..."))?;
        if !parameter.writes.is_empty() {
            match contract.model {
                Some(Model::SetAttributes) => parameter.writes = Writes::ATTRIBUTES,
                Some(Model::SetType) => parameter.writes = Writes::TYPE,
                Some(Model::SetLength) => parameter.writes = Writes::LENGTH,
                Some(Model::ResizeInPlace) => parameter.writes = Writes::LENGTH | Writes::CONTENTS,
                _ => {}
            }
        }
        contract.parameters.push(parameter);
    }
    Ok(contract)
}

/// The words of one column that are yet to be understood.
struct Words<'a>(Vec<&'a str>);

impl<'a> Words<'a> {
    fn new(text: &'a str) -> Self {
        Self(text.split_whitespace().filter(|word| *word != "-").collect())
    }

    fn flag(&mut self, name: &str) -> bool {
        let found = self.0.iter().position(|word| *word == name);
        found.map(|at| self.0.remove(at)).is_some()
    }

    fn value(&mut self, key: &str) -> Option<&'a str> {
        let found = self.0.iter().position(|word| word.split_once('=').is_some_and(|pair| pair.0 == key))?;
        Some(&self.0.remove(found)[key.len() + 1..])
    }

    fn types(&mut self, key: &str) -> Parsed<Option<TypeSet>> {
        self.value(key).map(types).transpose()
    }

    fn finish(self) -> Parsed<()> {
        self.0.first().map_or(Ok(()), |word| Err(format!("`{word}` has no meaning here")))
    }
}

struct Reader {
    arity: usize,
}

impl Reader {
    fn position(&self, text: &str) -> Parsed<usize> {
        let position = text.parse::<usize>().ok().filter(|position| (1..=self.arity).contains(position));
        Ok(position.ok_or_else(|| format!("`{text}` is not the number of an argument"))? - 1)
    }

    fn outcome(&self, text: &str) -> Parsed<Outcome> {
        let mut words = Words::new(text);
        let outcome = Outcome {
            source: self.source(&mut words)?,
            types: words.value("type").map(|text| self.type_source(text)).transpose()?,
            length: words.value("length").map(|text| self.extent(text)).transpose()?,
            dim: self.extents(words.value("dim"))?,
            bytes: self.extents(words.value("bytes"))?,
            bare: words.flag("bare"),
            unfilled: words.flag("unfilled"),
            shallow: words.flag("shallow"),
            nullable: words.flag("nullable"),
            value: words.value("value").map(|text| self.position(text.trim_start_matches('$'))).transpose()?,
            text: words.value("text").map(|text| self.word(text)).transpose()?,
        };
        words.finish().map(|()| outcome)
    }

    fn source(&self, words: &mut Words) -> Parsed<Source> {
        let Some(first) = words.0.first().copied() else { return Ok(Source::Unknown) };
        words.0.remove(0);
        let (key, value) = first.split_once('=').unwrap_or((first, ""));
        let of = || self.position(value);
        Ok(match key {
            "fresh" => Source::Fresh,
            "permanent" => Source::Permanent,
            "held" => Source::Held,
            "heap" => Source::Heap,
            "memory" => Source::Memory,
            "arg" => Source::Argument(of()?),
            "child" => Source::Child(of()?, self.places(words)?),
            "copy" => Source::Copy(of()?),
            "data" => Source::Data(of()?),
            "within" => Source::Within(of()?),
            "typeof" => Source::TypeOf(of()?),
            "lengthof" => Source::LengthOf(of()?),
            "rowsof" => Source::RowsOf(of()?),
            "colsof" => Source::ColumnsOf(of()?),
            "valueof" => Source::ValueOf(of()?),
            "test" => Source::Test {
                of: of()?,
                yes: words.types("yes")?.unwrap_or_default(),
                maybe: words.types("maybe")?.unwrap_or_default(),
                class: [("if", true), ("unless", false)]
                    .into_iter()
                    .find_map(|(key, has)| Some((words.value(key)?.into(), has))),
            },
            "number" => Source::Number(number(value)?),
            _ => return Err(format!("a result cannot start with `{first}`")),
        })
    }

    fn parameter(&self, text: &str) -> Parsed<Use> {
        let mut words = Words::new(text);
        let roles = [
            ("sexp", Role::Object, Writes::empty()),
            ("read", Role::Memory, Writes::empty()),
            ("write", Role::Memory, Writes::DATA),
            ("free", Role::Freed, Writes::DATA),
            ("callback", Role::Callback, Writes::empty()),
        ];
        let (_, role, writes) = roles.into_iter().find(|role| words.flag(role.0)).unwrap_or_default();
        let changeable = words.flag("changeable");
        let role = if changeable && role == Role::Ignored { Role::Memory } else { role };
        let accepts = words.types("accepts")?;
        let guards = [("protected", Guard::Callee), ("early", Guard::Needless)];
        let parameter = Use {
            role,
            accepts,
            used_as: words.types("as")?.or(accepts.filter(|types| types.count() == 1)).unwrap_or_default(),
            guard: guards.into_iter().find(|guard| words.flag(guard.0)).unwrap_or_default().1,
            writes: if words.flag("written") { Writes::CONTENTS } else { writes },
            changeable,
            stored: words.flag("stored"),
            gives_result: words.flag("gives_result"),
            into: match words.value("into") {
                None => None,
                Some("result") => Some((None, self.places(&mut words)?)),
                Some(text) => Some((Some(self.position(text)?), self.places(&mut words)?)),
            },
            index: words.value("index").map(|text| self.position(text)).transpose()?,
        };
        words.finish().map(|()| parameter)
    }

    fn places(&self, words: &mut Words) -> Parsed<Vec<Place>> {
        let place = |step: &str| match step.split_once(':').unwrap_or((step, "")) {
            ("car", "") => Ok(Place::Car),
            ("cdr", "") => Ok(Place::Cdr),
            ("tag", "") => Ok(Place::Tag),
            ("element", index) => self.extent(index).map(Place::Element),
            ("attribute", name) => self.word(name).map(Place::Attribute),
            ("slot", name) => self.word(name).map(Place::Slot),
            ("field", name) => Ok(Place::Field(name.into())),
            _ => Err(format!("`{step}` is not a part of an object")),
        };
        words.value("at").ok_or("`at=` is missing")?.split(',').map(place).collect()
    }

    fn type_source(&self, text: &str) -> Parsed<TypeSource> {
        match (text.strip_prefix('$'), text.strip_prefix("typeof:")) {
            (Some(position), _) => self.position(position).map(TypeSource::Argument),
            (_, Some(position)) => self.position(position).map(TypeSource::SameAs),
            _ => types(text).map(TypeSource::Among),
        }
    }

    fn extents(&self, list: Option<&str>) -> Parsed<Vec<Extent>> {
        list.iter().flat_map(|list| list.split(',')).map(|text| self.extent(text)).collect()
    }

    fn extent(&self, text: &str) -> Parsed<Extent> {
        match (text.strip_prefix('$'), text.strip_prefix("lengthof:")) {
            (Some(position), _) => self.position(position).map(Extent::Argument),
            (_, Some(position)) => self.position(position).map(Extent::LengthOf),
            _ => number(text).map(Extent::Constant),
        }
    }

    fn word(&self, text: &str) -> Parsed<Word> {
        match text.strip_prefix('$').filter(|position| !position.is_empty()) {
            Some(position) => self.position(position).map(Word::Argument),
            None => Ok(Word::Literal(text.into())),
        }
    }
}

fn handling(words: &mut Words) -> Option<Handling> {
    let all = [
        ("acquires=file", Handling::OpensFile),
        ("acquires=rng", Handling::LoadsGenerator),
        ("acquires=rng_scope", Handling::GuardsGenerator),
        ("releases=rng", Handling::SavesGenerator),
        ("needs=rng", Handling::Draws),
    ];
    all.into_iter().find(|known| words.flag(known.0)).map(|known| known.1)
}

fn number(text: &str) -> Parsed<i64> {
    text.parse::<i32>().map(i64::from).map_err(|_| format!("`{text}` is not a whole number"))
}

fn types(text: &str) -> Parsed<TypeSet> {
    text.split('|').try_fold(TypeSet::NONE, |set, name| {
        Ok(set | TypeSet::named(name).ok_or_else(|| format!("`{name}` is not a type"))?)
    })
}

fn model(name: &str) -> Parsed<Model> {
    Ok(match name {
        "protect" => Model::Protect,
        "unprotect" => Model::Unprotect,
        "unprotect_ptr" => Model::UnprotectPointer,
        "protect_with_index" => Model::ProtectWithIndex,
        "reprotect" => Model::Reprotect,
        "coerce" => Model::Coerce,
        "resize" => Model::Resize,
        "as_text" => Model::AsText,
        "named" => Model::Named,
        "class_definition" => Model::ClassDefinition,
        "new_object" => Model::NewObject,
        "set_type" => Model::SetType,
        "set_length" => Model::SetLength,
        "resize_in_place" => Model::ResizeInPlace,
        "set_attributes" => Model::SetAttributes,
        "reference_check" => Model::ReferenceCheck,
        "copy_memory" => Model::CopyMemory,
        "set_memory" => Model::SetMemory,
        "compare_text" => Model::CompareText,
        "inherits" => Model::Inherits,
        "find_class" => Model::FindClass,
        "evaluate" => Model::Evaluate,
        "try_evaluate" => Model::TryEvaluate,
        "register" => Model::Register,
        _ => {
            let (own, listed) = name.split_once(':').map_or((name, None), |(own, listed)| (own, Some(listed)));
            let wrapper = Wrapper::named(own, listed.map(types).transpose()?);
            Model::Wrapper(wrapper.ok_or_else(|| format!("`{name}` is not a model"))?)
        }
    })
}
