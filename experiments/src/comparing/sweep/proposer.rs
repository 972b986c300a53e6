//! Turns the scores of each round of a TPE sweep into the settings of the next.
//!
//! A round depends only on the seed and on the scores of the rounds before it. So every process proposes the same one,
//! whichever threads or shards trained those.

use super::manifest::{Manifest, Setting};
use super::round::Round;
use super::space::{Sample, Space};
use super::template::Template;
use super::tpe::Tpe;
use super::{Run, SweepFolder};
use crate::base::{Error, Lock, Result, Session, fingerprint, identity, store};
use crate::comparing::ranking;
use hexgym_trainers::parallel;
use std::collections::HashSet;

/// Trials are random until this many have been scored.
const RANDOM_TRIALS: usize = 8;
/// How many random samples are tried when no candidate is both new and valid, before the search ends.
const LAST_RESORTS: usize = 500;

pub(super) struct Proposer {
    tpe: Tpe,
    /// The fingerprint of each sample that has been proposed, or found to be invalid.
    seen: HashSet<u64>,
    next: Round,
}

impl Proposer {
    pub fn new(space: &Space, manifest: &Manifest) -> Self {
        let tpe = Tpe::new(space.sampled().map(|axis| axis.dimension()).collect());
        Self { tpe, seen: HashSet::new(), next: Round::second(manifest) }
    }

    /// Adds the next round to `folder`. Every run of the rounds before must be done or have failed.
    pub fn propose(
        &mut self,
        template: &mut Template,
        folder: &mut SweepFolder,
        session: &Session,
    ) -> Result<()> {
        self.next.scores = self.observe(&template.space, folder);
        let stored = self
            .next
            .stored(&folder.manifest, &folder.path)
            .filter(|stored| stored.scores == self.next.scores);
        let adopted =
            stored.and_then(|stored| Some((template.resume_round(&stored, folder)?, stored.trials)));
        (self.next.settings, self.next.trials) = match adopted {
            Some(adopted) => adopted,
            None => self.sample(template, &mut folder.manifest, session)?,
        };
        let lock = Lock::wait(&folder.path)?;
        if !folder.is_current() {
            return Err(Error::cannot(
                "go on in",
                &folder.path,
                "a changed sweep has been started there since",
            ));
        }
        self.next.write(&folder.path)?;
        drop(lock);
        folder.add_round(&self.next);
        self.next = self.next.next();
        Ok(())
    }

    /// Tells the sampler the scores that it lacks, and returns their fingerprint.
    fn observe(&mut self, space: &Space, folder: &SweepFolder) -> String {
        let Manifest { grid, metric, seeds, .. } = &folder.manifest;
        let methods = self.tpe.observed()..grid.methods();
        // A trial counts as the worst if any run failed, since the scores of the others could flatter it.
        let merits = parallel::map(methods.clone(), |method| {
            let mut runs = grid
                .settings_of(method)
                .flat_map(|setting| (0..*seeds).map(move |seed| Run { setting, seed }));
            let standing =
                ranking::standing(folder, metric, method).filter(|_| runs.all(|run| folder.is_done(run)));
            standing.map_or(f64::NEG_INFINITY, |standing| metric.merit(standing.scores.iqm()))
        });
        for (method, &merit) in methods.zip(&merits) {
            let sample: Sample = grid.method_keys().map(|key| key.values[method].clone()).collect();
            self.seen.insert(fingerprint(store::json_line(&sample)));
            self.tpe.observe(coordinates(space, &sample), merit);
        }
        identity::hex(format!("{merits:?}"))
    }

    /// Proposes a whole round, even if the sweep needs only a part of it, so that adding samples changes no earlier one.
    fn sample(
        &mut self,
        template: &Template,
        manifest: &mut Manifest,
        session: &Session,
    ) -> Result<(Vec<Setting>, Vec<Sample>)> {
        let (space, size) = (&template.space, manifest.search.as_ref().map_or(0, |search| search.round));
        let (mut settings, mut trials, mut pending) = (Vec::new(), Vec::new(), Vec::new());
        for index in self.tpe.observed()..self.tpe.observed() + size {
            let mut rng = space.seed.named("tpe").child(index as u64).rng();
            let has_learned = self.tpe.observed() >= RANDOM_TRIALS;
            let candidates = if has_learned { self.tpe.candidates(&pending, &mut rng) } else { Vec::new() };
            let random = (0..LAST_RESORTS)
                .map(|_| space.sampled().map(|axis| axis.dimension().draw(&mut rng)).collect());
            // The ends of each range were checked alone, but some combinations of them may still be refused.
            let found = candidates.into_iter().chain(random).find_map(|candidate: Vec<f64>| {
                let sample: Sample =
                    space.sampled().zip(candidate).map(|(axis, at)| axis.label_at(at)).collect();
                let is_new = self.seen.insert(fingerprint(store::json_line(&sample)));
                Some((is_new.then(|| template.settings_of(manifest, &sample).ok())??, sample))
            });
            // An interruption makes some settings fail to load, which must not pass for a refusal.
            session.stop.check()?;
            let Some((own, sample)) = found else { break };
            settings.extend(own);
            pending.push(coordinates(space, &sample));
            trials.push(sample);
        }
        Ok((settings, trials))
    }
}

fn coordinates(space: &Space, sample: &Sample) -> Vec<f64> {
    let coordinate = |(axis, label): (&super::axis::Axis, _)| {
        axis.coordinate(label).expect("a sample's values are in its space")
    };
    space.sampled().zip(sample).map(coordinate).collect()
}
