//! Reads the tables of R's `package_tables()`.

use rllvm_analysis::package::{Interface, Package, RCall};
use rllvm_ir::Result;

use crate::boundary::from_r::{Arg, FromR};

impl FromR<'_> for Package {
    fn from_r(tables: Arg) -> Result<Self> {
        let pairs = |name, first, second| {
            let table = tables.element(name);
            let column = |column| Arg::new(name, &table).field::<Vec<String>>(column);
            Result::Ok(column(first)?.into_iter().zip(column(second)?).collect())
        };
        Ok(Self {
            fixes: pairs("fixes", "prefix", "suffix")?,
            listed: pairs("listed", "variable", "symbol")?,
            calls: calls(Arg::new("calls", &tables.element("calls")))?,
            ..Self::default()
        })
    }
}

fn calls(table: Arg) -> Result<Vec<RCall>> {
    let texts = |name| table.field::<Vec<String>>(name);
    let (interfaces, targets, kinds, files) = (texts("interface")?, texts("target")?, texts("kind")?, texts("file")?);
    let (counts, lines): (Vec<i32>, Vec<i32>) = (table.field("arguments")?, table.field("line")?);
    let call = |row: usize| {
        let (interface, is_variable) = (Interface::named(&interfaces[row])?, kinds[row] == "symbol");
        Some(RCall {
            interface,
            target: if is_variable { targets[row].clone() } else { interface.looked_up(&targets[row]) },
            is_variable,
            // NA is negative.
            arguments: usize::try_from(counts[row]).ok(),
            file: files[row].clone(),
            line: u32::try_from(lines[row]).unwrap_or(0),
        })
    };
    Ok((0..targets.len()).filter_map(call).collect())
}
