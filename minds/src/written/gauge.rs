//! Measuring how an agent plays, in the language of written minds.

use super::condition::{Condition, Test};
use super::context::{ActionList, BindContext};
use hexgym_env::input::{Node, Result};
use hexgym_env::{Action, Agent, Mask, Spec, View};

/// Reads one number from some of an agent's decisions.
pub struct Gauge {
    when: Test,
    subject: Subject,
}

enum Subject {
    /// Whether the agent took one of these actions, in the decisions where it could.
    Taking(Mask),
    Amount(Test),
}

impl Gauge {
    /// Binds a table that has either `do` or `mean`, and the condition under which a decision counts. The agent must
    /// have one body at most.
    pub fn bind(table: &Node, when: Option<&Node>, spec: &Spec, agent: Agent) -> Result<Self> {
        let context = BindContext::new(spec, agent, None);
        let when = when.map_or(Ok(Test::Constant(1.0)), |node| Condition::read(node)?.bind(&context))?;
        let subject = match (table.get("do"), table.get("mean")) {
            (Some(list), None) => {
                Subject::Taking(ActionList::read(list)?.bind(&context)?.into_iter().collect())
            }
            (None, Some(amount)) => Subject::Amount(Condition::read(amount)?.bind_amount(&context)?),
            _ => {
                return Err(
                    table.error("give either `do`, the actions to count, or `mean`, the senses to average")
                );
            }
        };
        if let Some(doubt) = context.doubts.take().pop() {
            return Err(table.error(doubt));
        }
        context.missing.refuse()?;
        Ok(Self { when, subject })
    }

    /// Whether an agent that is `offered` these actions can ever give a reading.
    #[must_use]
    pub fn applies(&self, offered: Mask) -> bool {
        !matches!(self.subject, Subject::Taking(actions) if (actions & offered).is_empty())
    }

    /// The reading of a decision, if that counts.
    #[inline]
    pub fn read(&self, view: &dyn View, action: Action) -> Option<f32> {
        match &self.subject {
            Subject::Taking(actions) if (view.legal() & *actions).is_empty() => None,
            _ if !self.when.holds(view) => None,
            Subject::Taking(actions) => Some(f32::from(actions.contains(action))),
            Subject::Amount(amount) => Some(amount.value(view)),
        }
    }
}
