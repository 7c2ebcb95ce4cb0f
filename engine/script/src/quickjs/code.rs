//! Source to bytecode, and bytecode to running code.
//!
//! QuickJS trusts bytecode as it would native code. What is read here was written by this build: at build time, in this
//! process, or by a worker that the server has kept to the same tenant and site, and so no less trusted than this one.

use std::cell::RefCell;
use std::ffi::CString;

use gleaner_quickjs::qjs;
use serde::{Deserialize, Serialize};

use super::runtime::{context, runtime};
use super::{Attributes, Exception, Result, Value};

/// The empty module that answers every import while a module is compiled.
const STAND_IN: &str = "stand-in";

thread_local! {
    /// While a module is compiled, what it has imported.
    static IMPORTS: RefCell<Option<Vec<ModuleRequest>>> = const { RefCell::new(None) };
}

/// A compiled classic script.
#[derive(Clone)]
pub struct Script(Value);

impl Script {
    pub fn compile(source: String, name: &str) -> Result<Script> {
        compile(context(), source, name, qjs::JS_EVAL_TYPE_GLOBAL).map(Script)
    }

    pub fn from_bytecode(bytecode: &[u8]) -> Result<Script> {
        read(bytecode, qjs::JS_TAG_FUNCTION_BYTECODE).map(Script)
    }

    pub fn to_bytecode(&self) -> Result<Vec<u8>> {
        write(context(), &self.0)
    }

    pub fn run(self) -> Result<Value> {
        // SAFETY: the value is bytecode, which QuickJS takes over; the reference that is returned is ours.
        unsafe { Value::checked(qjs::JS_EvalFunction(context(), self.0.into_raw())) }
    }
}

/// What an import asks for.
#[derive(Serialize, Deserialize)]
pub struct ModuleRequest {
    pub specifier: String,
    /// The value of its `type` attribute.
    pub kind: Option<String>,
}

impl ModuleRequest {
    /// `attributes` is undefined, or an object of strings that no script can reach.
    pub(super) fn new(specifier: String, attributes: &Value) -> Result<ModuleRequest> {
        let names = if attributes.is_object() { attributes.own_names()? } else { Vec::new() };
        if let Some(name) = names.iter().find(|name| *name != "type") {
            return Err(Exception::syntax_error(&format!("The import attribute {name:?} is not supported.")));
        }
        let kind = names.first().map(|name| attributes.get(name)?.to_text()).transpose()?;
        Ok(ModuleRequest { specifier, kind })
    }
}

/// A module that belongs to no context yet.
#[derive(Serialize, Deserialize)]
pub struct CompiledModule {
    /// Its static imports, whose attributes bytecode does not keep.
    pub imports: Vec<ModuleRequest>,
    pub bytecode: bytes::Bytes,
}

impl CompiledModule {
    /// QuickJS wants a module's imports the moment it is compiled. So this happens in a context of its own, where
    /// every import is empty: it reveals them exactly, and they can then be fetched together.
    pub fn compile(source: String, name: &str) -> Result<CompiledModule> {
        // SAFETY: the runtime is alive. The context is checked, and freed after the last value that was made in it.
        unsafe {
            let scratch = qjs::JS_NewContextRaw(runtime());
            if scratch.is_null() {
                return Err(Exception::take());
            }
            let compiled = if qjs::JS_AddIntrinsicBaseObjects(scratch) == 0 && qjs::JS_AddIntrinsicEval(scratch) == 0 {
                qjs::JS_AddIntrinsicRegExpCompiler(scratch);
                CompiledModule::compile_in(scratch, source, name).map_err(brought_home)
            } else {
                Err(Exception::take())
            };
            qjs::JS_FreeContext(scratch);
            compiled
        }
    }

    fn compile_in(scratch: *mut qjs::JSContext, source: String, name: &str) -> Result<CompiledModule> {
        IMPORTS.set(Some(Vec::new()));
        let module = compile(scratch, source, name, qjs::JS_EVAL_TYPE_MODULE);
        let imports = IMPORTS.take().unwrap_or_default();
        Ok(CompiledModule { imports, bytecode: write(scratch, &module?)?.into() })
    }

    /// Adds the module to the current context, with these members in its `import.meta`.
    pub fn instantiate(&self, members: Vec<(&str, Value)>) -> Result<Module> {
        let module = Module(read(&self.bytecode, qjs::JS_TAG_MODULE)?);
        // SAFETY: the definition is alive, and the reference that is returned is ours.
        let meta = unsafe { Value::checked(qjs::JS_GetImportMeta(context(), module.definition())) }?;
        members.into_iter().try_for_each(|(name, value)| meta.set(name, value))?;
        Ok(module)
    }
}

/// Makes a scratch context's syntax error an instance of the current context's class.
fn brought_home(error: Exception) -> Exception {
    let remade = || {
        if !error.0.is_object() || error.0.get("name")?.to_text()? != "SyntaxError" {
            return Ok(error.clone());
        }
        let own = Exception::syntax_error(&error.0.get("message")?.to_text()?);
        own.0.define("stack", error.0.get("stack")?, Attributes::HIDDEN).map(|()| own)
    };
    remade().unwrap_or_else(|failure| failure)
}

/// While a module is compiled: notes an import, and gives the name to resolve it to.
pub(super) fn note_import(specifier: &str, attributes: &Value) -> Option<Result<String>> {
    IMPORTS.with_borrow(Option::is_some).then(|| {
        let request = ModuleRequest::new(specifier.to_owned(), attributes)?;
        IMPORTS.with_borrow_mut(|imports| imports.get_or_insert_default().push(request));
        Ok(STAND_IN.to_owned())
    })
}

/// While a module is compiled in `scratch`: the module that its imports load.
pub(super) fn stand_in(scratch: *mut qjs::JSContext) -> Option<Result<Module>> {
    IMPORTS
        .with_borrow(Option::is_some)
        .then(|| compile(scratch, String::new(), STAND_IN, qjs::JS_EVAL_TYPE_MODULE).map(Module))
}

/// A module in the page's context, which keeps it alive.
pub struct Module(Value);

impl Module {
    /// Links and runs the module that `name` resolves to, once. Gives a promise of its namespace.
    pub fn evaluate(name: &str) -> Result<Value> {
        let name = CString::new(name).unwrap_or_default();
        // SAFETY: both names are C strings, and the reference that is returned is ours.
        unsafe { Value::checked(qjs::JS_LoadModule(context(), c"".as_ptr(), name.as_ptr(), qjs::JS_UNDEFINED)) }
    }

    pub(super) fn definition(&self) -> *mut qjs::JSModuleDef {
        // SAFETY: a module's payload is its definition.
        unsafe { qjs::JS_VALUE_GET_PTR(self.0.raw()) }.cast()
    }
}

/// A call of `import()` that waits for its module.
pub struct Import(pub(super) Value);

impl Import {
    /// Settles the call with a promise from [`Module::evaluate`], or with why there is none.
    pub fn finish(self, promise: Result<Value>) {
        let (promise, exception) = match promise {
            Ok(promise) => (promise.into_raw(), qjs::JS_UNDEFINED),
            Err(Exception(thrown)) => (qjs::JS_EXCEPTION, thrown.into_raw()),
        };
        // SAFETY: QuickJS takes over all three values.
        if unsafe { qjs::JS_FinishDynamicImport(context(), self.0.into_raw(), promise, exception) } < 0 {
            drop(Exception::take());
        }
    }
}

/// `context` is the page's or a scratch one, and alive.
fn compile(context: *mut qjs::JSContext, mut source: String, name: &str, kind: u32) -> Result<Value> {
    let (name, length) = (CString::new(name).unwrap_or_default(), source.len());
    source.push('\0');
    let flags = (kind | qjs::JS_EVAL_FLAG_COMPILE_ONLY) as i32;
    // SAFETY: the source has `length` bytes and then a NUL, as QuickJS needs; the reference that is returned is ours.
    unsafe { Value::checked(qjs::JS_Eval(context, source.as_ptr().cast(), length as _, name.as_ptr(), flags)) }
}

/// `context` is the page's or a scratch one, and alive.
fn write(context: *mut qjs::JSContext, code: &Value) -> Result<Vec<u8>> {
    let mut length = 0;
    // SAFETY: QuickJS returns null or `length` bytes, which are freed here after they are copied.
    unsafe {
        let start = qjs::JS_WriteObject(context, &mut length, code.raw(), qjs::JS_WRITE_OBJ_BYTECODE as i32);
        if start.is_null() {
            return Err(Exception::take());
        }
        let bytecode = std::slice::from_raw_parts(start, length as usize).to_vec();
        qjs::js_free(context, start.cast());
        Ok(bytecode)
    }
}

fn read(bytecode: &[u8], tag: i32) -> Result<Value> {
    let flags = qjs::JS_READ_OBJ_BYTECODE as i32;
    // SAFETY: the pointer and length are those of `bytecode`, whose origin the head of this file explains.
    let code = unsafe { Value::checked(qjs::JS_ReadObject(context(), bytecode.as_ptr(), bytecode.len() as _, flags)) }?;
    if code.tag() == tag { Ok(code) } else { Err(Exception::type_error("The bytecode is of another kind.")) }
}
