//! New functions, blocks and global variables.

use super::requirements::require_storable;
use super::{Builder, Operand, Scope, c_name};
use crate::child::{Budget, in_child};
use crate::core::constants::Literal;
use crate::core::types::{Basic, Shape, Type};
use crate::core::value::{Block, Constant, Function, GlobalVariable};
use crate::llvm_sys::core::*;
use crate::llvm_sys::{LLVMLinkage, LLVMUnnamedAddr};
use crate::{Error, Module, Result, Value};

impl Module {
    pub fn add_function(&self, name: &str, signature: Type, parameters: &[String]) -> Result<Function<'_>> {
        if !matches!(signature.shape(), Shape::Function { .. }) {
            return Err(signature.unfit("is not a function type"));
        }
        self.mark_edited();
        // SAFETY: the type is a function's, in this module's context.
        let function: Function = unsafe {
            Value::from_raw(self, LLVMAddFunction(self.raw(), c_name(name).as_ptr(), self.realise(signature)))
        };
        function.parameters().zip(parameters).for_each(|(parameter, name)| parameter.rename(name));
        function.declare_type(function.stored_type().pointing_to(signature)).map(|()| function)
    }

    /// Without `ty`, the variable has the type of `value`. Without `value`, it is defined elsewhere.
    pub fn add_global<'m>(
        &'m self,
        name: &str,
        ty: Option<Type>,
        value: Option<&Operand<'m>>,
    ) -> Result<GlobalVariable<'m>> {
        let scope = Scope::global(self);
        let value = match (value, ty) {
            (Some(Operand::Text(text)), None) => Some(Literal::Text(text, None).realise(self)?.any()),
            (Some(value), None) => Some(scope.value("val", value, None)?),
            (Some(value), Some(ty)) => Some(scope.typed("val", value, ty)?),
            (None, _) => None,
        };
        let ty = ty.or(value.map(Value::declared_type));
        let ty = ty.ok_or_else(|| Error::argument("A global variable needs a `type` or a `val`."))?;
        require_storable(ty)?;
        self.mark_edited();
        // SAFETY: the type has a size, and the value is a constant of that type in this module.
        let global: GlobalVariable = unsafe {
            let raw = LLVMAddGlobal(self.raw(), self.realise(ty), c_name(name).as_ptr());
            value.inspect(|value| LLVMSetInitializer(raw, value.raw()));
            Value::from_raw(self, raw)
        };
        global.declare_type(global.stored_type().pointing_to(ty)).map(|()| global)
    }

    /// The declaration of an intrinsic. `types` chooses among its overloads.
    pub fn intrinsic(&self, name: &str, types: &[Type]) -> Result<Function<'_>> {
        let name = format!("llvm.{}", name.strip_prefix("llvm.").unwrap_or(name));
        // SAFETY: LLVM reads within the name.
        let id = unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) };
        if id == 0 {
            return Err(Error::argument(format!("LLVM has no intrinsic called `{name}`.")));
        }
        // SAFETY: the number is an intrinsic's.
        let types = if unsafe { LLVMIntrinsicIsOverloaded(id) } != 0 { types } else { &[] };
        types.iter().copied().try_for_each(require_storable)?;
        let declare = |module: &Module| {
            let mut raw: Vec<_> = types.iter().map(|&ty| module.realise(ty)).collect();
            // SAFETY: LLVM reads past too few types, and trusts them to suit. So a child process tries this first.
            unsafe { LLVMGetIntrinsicDeclaration(module.raw(), id, raw.as_mut_ptr(), raw.len()) }
        };
        let trial = || {
            let module = Module::new("trial");
            // SAFETY: LLVM returns a function of that module.
            unsafe { Function::from_raw(&module, declare(&module)) }.check_signature()
        };
        in_child(Budget { seconds: 5, bytes: 1 << 28 }, trial)?.map_err(|_| {
            let given = types.iter().map(|ty| ty.text()).collect::<Vec<_>>().join(", ");
            Error::argument(format!("`{name}` has no overload for the `types` ({given})."))
        })?;
        self.mark_edited();
        // SAFETY: LLVM returns a function of this module.
        Ok(unsafe { Value::from_raw(self, declare(self)) })
    }

    pub fn add_string(&self, text: &str, name: &str) -> Result<GlobalVariable<'_>> {
        self.add_private(Literal::Text(text, None).realise(self)?, name)
    }

    pub(super) fn add_private<'m>(&'m self, value: Constant<'m>, name: &str) -> Result<GlobalVariable<'m>> {
        let name = if name.is_empty() { ".str" } else { name };
        let global = self.add_global(name, None, Some(&Operand::Value(value.any())))?;
        global.set_storage(true, false);
        // SAFETY: the value is a global variable.
        unsafe {
            LLVMSetLinkage(global.raw(), LLVMLinkage::LLVMPrivateLinkage);
            LLVMSetUnnamedAddress(global.raw(), LLVMUnnamedAddr::LLVMGlobalUnnamedAddr);
        }
        Ok(global)
    }
}

impl<'m> Function<'m> {
    /// Whether an intrinsic's declaration is valid. The verifier looks only at those that are called.
    fn check_signature(self) -> Result<()> {
        let module = self.module();
        let caller = module.add_function("caller", Type::function(Type::basic(Basic::Void), &[], false)?, &[])?;
        let builder = Builder::at(caller.add_block("").any())?;
        let zero = |&ty: &Type| Literal::Zero(ty).realise(module).map(|zero| Operand::Value(zero.any()));
        // Metadata and tokens have no zero, so such an intrinsic is checked when the user's call is verified.
        if let Ok(arguments) = self.function_type()?.parts()[1..].iter().map(zero).collect::<Result<Vec<_>>>() {
            builder.call(self.any(), &arguments, "")?;
        }
        builder.unreachable();
        // Other complaints are about the zeros.
        let about_types = ["incorrect return type", "incorrect argument type", "mangled"];
        match module.verify() {
            Err(error) if about_types.iter().any(|words| error.message.contains(words)) => Err(error),
            _ => Ok(()),
        }
    }

    pub fn add_block(self, name: &str) -> Block<'m> {
        let module = self.module();
        module.mark_edited();
        // SAFETY: the function is live, in this context.
        unsafe {
            let block = LLVMAppendBasicBlockInContext(module.raw_context(), self.raw(), c_name(name).as_ptr());
            Value::from_raw(module, LLVMBasicBlockAsValue(block))
        }
    }
}

impl<'m> GlobalVariable<'m> {
    pub fn set_storage(self, constant: bool, thread_local: bool) {
        self.module().mark_edited();
        // SAFETY: the value is a global variable.
        unsafe {
            LLVMSetGlobalConstant(self.raw(), constant.into());
            LLVMSetThreadLocal(self.raw(), thread_local.into());
        }
    }

    pub fn set_initializer(self, value: &Operand<'m>) -> Result<()> {
        let value = Scope::global(self.module()).typed("value", value, self.declared_type().element()?)?;
        self.module().mark_edited();
        // SAFETY: the value is a constant of the variable's type, in its module.
        unsafe { LLVMSetInitializer(self.raw(), value.raw()) };
        Ok(())
    }
}
