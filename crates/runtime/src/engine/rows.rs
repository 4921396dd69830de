//! What a batch must know of each row before it starts any.

use interlock_batch::{Row, RowCheck, RowFault};
use interlock_dag::Actor;
use interlock_spec::{FieldError, Mark};

use super::{Engine, Sight};
use crate::masking::Mask;
use crate::request::{check_actor, check_name, check_value};
use crate::{Error, Project, StartRequest};

impl Engine {
    /// Starts nothing. It does not compare the rows with each other.
    pub(crate) async fn check_rows(
        &self,
        workflow: &str,
        batch: &str,
        rows: &[Row],
        is_dry: bool,
        by: &Actor,
        sight: Sight,
    ) -> Result<Vec<RowCheck>, Error> {
        check_actor(by)?;
        check_name("batch's name", batch)?;
        let project = &self.context.loaded().project;
        project.plan(workflow)?;
        let mut checks = Vec::new();
        for row in rows {
            let request = StartRequest {
                tier: row.tier.clone(),
                session: row.session.clone(),
                key: Some(row.key.clone()),
                batch: Some(batch.to_owned()),
                ..StartRequest::new(workflow, row.input.clone(), by.clone(), &row.subject)
            };
            checks.push(
                self.check_row(project, row, &request, is_dry, sight)
                    .await?,
            );
        }
        Ok(checks)
    }

    async fn check_row(
        &self,
        project: &Project,
        row: &Row,
        request: &StartRequest,
        is_dry: bool,
        sight: Sight,
    ) -> Result<RowCheck, Error> {
        let (plan, mut mask) = (self.plan_for(project, request).await?, Mask::default());
        let sensitive = plan.input.marked(Mark::Sensitive, &row.input);
        sensitive.iter().for_each(|value| mask.learn(value));
        let mut check = RowCheck {
            key: mask.text(&row.key),
            subject: row.subject.clone(),
            faults: name_faults(row),
            run: None,
        };
        mask.name(&mut check.subject);
        if let Err(error) = check_value(&row.input) {
            check.faults.push(RowFault::new("input", error));
            return Ok(check);
        }
        // A row whose run has ended is never started, so this is where the run becomes the row's.
        let claim = match is_dry {
            true => self.claim_of(request, sight).await,
            false => self.settled_claim(request, sight).await,
        };
        let earlier = match claim {
            Ok(claim) => claim.earlier,
            Err(Error::KeyReused(run)) => {
                let problem = format!(
                    "the key belongs to run {run}, which had another subject or input; put the row back as it was, or take it out. Give it a new key only if it is a further request"
                );
                check.faults.push(RowFault::new("key", problem));
                None
            }
            Err(error @ (Error::Forbidden(_) | Error::KeyRespelt(_))) => {
                check.faults.push(RowFault::new("key", error));
                None
            }
            Err(error) => return Err(error),
        };
        match earlier {
            // Its input was valid when it began, whatever the workflow takes now.
            Some(id) => check.run = Some(self.journal().listed_run(id).await?),
            None => {
                let faults = plan.input.accept(&row.input).err().into_iter().flatten();
                check.faults.extend(faults.map(input_fault));
            }
        }
        Ok(check)
    }
}

fn name_faults(row: &Row) -> Vec<RowFault> {
    let names = [
        ("key", Some(&row.key)),
        ("subject", Some(&row.subject)),
        ("session", row.session.as_ref()),
        ("tier", row.tier.as_ref()),
    ];
    let fault = |(what, text): (_, Option<&String>)| {
        Some(RowFault::new(what, check_name(what, text?).err()?))
    };
    names.into_iter().filter_map(fault).collect()
}

fn input_fault(error: FieldError) -> RowFault {
    RowFault::new(&format!("input.{}", error.field), &error)
}
