//! acrawl's JSON scripts. All of one is checked before any of it runs.

pub mod run;
pub(crate) mod tools;

use serde_json::{Map, Value};
use tabroost_protocol::args::{Arg, mistyped};
use tabroost_protocol::{Problem, Result};

const DEEPEST: usize = 10;
const TYPES: &str = "tool_call, assign, collect, yield, for_loop, for_each, while_loop, if_else, try_catch or parallel";

pub struct Flow {
    pub steps: Vec<Step>,
}

#[derive(Debug)]
pub enum Expression {
    Literal(Value),
    Variable(String),
    JsEval(String),
    Field(Box<Expression>, String),
    Index(Box<Expression>, Box<Expression>),
}

#[derive(Debug)]
pub enum Step {
    Tool { tool: String, input: Value, output: Option<String> },
    Assign(String, Expression),
    Collect(Expression),
    Yield(Expression),
    Range { variable: String, from: Expression, to: Expression, steps: Vec<Step> },
    Each { variable: String, iterable: Expression, steps: Vec<Step> },
    While(Expression, Vec<Step>),
    If(Expression, Vec<Step>, Vec<Step>),
    Try { steps: Vec<Step>, catch: Option<Vec<Step>>, finally: Vec<Step>, error_var: Option<String> },
    Parallel(Vec<Vec<Step>>),
}

/// An object whose fields are taken one by one.
struct Node {
    fields: Map<String, Value>,
    path: String,
    depth: usize,
}

impl Node {
    fn new(value: Value, path: String, depth: usize) -> Result<Self> {
        match value {
            Value::Object(fields) => Ok(Self { fields, path, depth }),
            other => Err(mistyped(&path, "an object", &other)),
        }
    }

    fn path_of(&self, key: &str) -> String {
        format!("{}.{key}", self.path)
    }

    fn optional<T: Arg>(&mut self, key: &str) -> Result<Option<T>> {
        self.fields
            .shift_remove(key)
            .filter(|value| !value.is_null())
            .map(|value| T::read(value, &self.path_of(key)))
            .transpose()
    }

    fn required<T: Arg>(&mut self, key: &str) -> Result<T> {
        self.optional(key)?.ok_or_else(|| Problem::invalid(&self.path_of(key), "is required."))
    }

    fn expression(&mut self, key: &str) -> Result<Expression> {
        let (given, path) = (self.required::<Value>(key)?, self.path_of(key));
        if given.get("kind").is_none() {
            return Ok(Expression::Literal(given));
        }
        let mut node = Self::new(given, path, 0)?;
        let inner = |node: &mut Self| Self::new(node.required("value")?, node.path_of("value"), 0);
        let expression = match node.required::<String>("kind")?.as_str() {
            "literal" => Expression::Literal(node.optional("value")?.unwrap_or_default()),
            "variable" => Expression::Variable(node.required::<String>("value")?.trim_start_matches('$').to_owned()),
            "js_eval" => Expression::JsEval(node.required("value")?),
            "field_access" => inner(&mut node)
                .and_then(|mut of| Ok(Expression::Field(of.expression("object")?.into(), of.required("field")?)))?,
            "array_index" => inner(&mut node).and_then(|mut of| {
                Ok(Expression::Index(of.expression("array")?.into(), of.expression("index")?.into()))
            })?,
            _ => {
                return Err(Problem::invalid(
                    &node.path_of("kind"),
                    "must be literal, variable, js_eval, field_access or array_index.",
                ));
            }
        };
        node.finish(expression)
    }

    fn list(&self, steps: Vec<Value>, path: &str) -> Result<Vec<Step>> {
        if self.depth > DEEPEST {
            return Err(Problem::invalid(path, format!("is nested more than {DEEPEST} deep.")));
        }
        steps
            .into_iter()
            .enumerate()
            .map(|(index, step)| Self::new(step, format!("{path}[{index}]"), self.depth + 1)?.step())
            .collect()
    }

    fn steps(&mut self, key: &str) -> Result<Vec<Step>> {
        let steps = self.required(key)?;
        self.list(steps, &self.path_of(key))
    }

    fn optional_steps(&mut self, key: &str) -> Result<Option<Vec<Step>>> {
        self.optional(key)?.map(|steps| self.list(steps, &self.path_of(key))).transpose()
    }

    fn step(mut self) -> Result<Step> {
        let step = match self.required::<String>("type")?.as_str() {
            "tool_call" => {
                let tool: String = self.required("tool")?;
                tools::check(&tool, &self.path_of("tool"))?;
                let input = self.optional("input")?.unwrap_or_else(|| Value::Object(Map::new()));
                Step::Tool {
                    tool,
                    input: Self::new(input, self.path_of("input"), 0)?.fields.into(),
                    output: self.optional("output")?,
                }
            }
            "assign" => Step::Assign(self.required("variable")?, self.expression("value")?),
            "collect" => Step::Collect(self.expression("value")?),
            "yield" => Step::Yield(self.expression("value")?),
            "for_loop" => Step::Range {
                variable: self.required("variable")?,
                from: self.expression("from")?,
                to: self.expression("to")?,
                steps: self.steps("steps")?,
            },
            "for_each" => Step::Each {
                variable: self.required("variable")?,
                iterable: self.expression("iterable")?,
                steps: self.steps("steps")?,
            },
            "while_loop" => Step::While(self.expression("condition")?, self.steps("steps")?),
            "if_else" => Step::If(
                self.expression("condition")?,
                self.steps("then_steps")?,
                self.optional_steps("else_steps")?.unwrap_or_default(),
            ),
            "try_catch" => Step::Try {
                steps: self.steps("try_steps")?,
                catch: self.optional_steps("catch_steps")?,
                finally: self.optional_steps("finally_steps")?.unwrap_or_default(),
                error_var: self.optional("error_var")?,
            },
            "parallel" => {
                let branches: Vec<Vec<Value>> = self.required("branches")?;
                let branch = |(index, steps)| self.list(steps, &format!("{}[{index}]", self.path_of("branches")));
                Step::Parallel(branches.into_iter().enumerate().map(branch).collect::<Result<_>>()?)
            }
            _ => return Err(Problem::invalid(&self.path_of("type"), format!("must be {TYPES}."))),
        };
        self.finish(step)
    }

    fn finish<T>(self, read: T) -> Result<T> {
        match self.fields.keys().find(|key| !matches!(key.as_str(), "name" | "description" | "comment")) {
            Some(key) => Err(Problem::invalid(
                &self.path_of(&tabroost_base::text::shorten(key, 64)),
                "has no meaning here. Check its spelling.",
            )),
            None => Ok(read),
        }
    }
}

impl Flow {
    pub fn parse(document: &Value) -> Result<Self> {
        let mut node = Node::new(document.clone(), "script".to_owned(), 0)?;
        if node.optional::<u32>("schema_version")?.is_some_and(|version| version != 1) {
            return Err(Problem::invalid("script.schema_version", "must be 1."));
        }
        let steps = node.steps("steps")?;
        node.finish(Self { steps })
    }

    /// The most branches that run at once.
    pub fn widest(steps: &[Step]) -> usize {
        let of = |step: &Step| match step {
            Step::Range { steps, .. } | Step::Each { steps, .. } | Step::While(_, steps) => Self::widest(steps),
            Step::If(_, then, otherwise) => Self::widest(then).max(Self::widest(otherwise)),
            Step::Try { steps, catch, finally, .. } => {
                [steps, finally].into_iter().chain(catch).map(|steps| Self::widest(steps)).max().unwrap_or(0)
            }
            Step::Parallel(branches) => branches.iter().map(|steps| Self::widest(steps).max(1)).sum(),
            _ => 0,
        };
        steps.iter().map(of).max().unwrap_or(0)
    }
}
