//! The user's options for `sbatch`, and the `--array` that a sweep adds to them.

use std::num::NonZeroU32;

use itertools::Itertools;

use crate::base::error::{Error, Result};
use crate::config::error::shown;

/// Slurm takes 4,096 characters in `--array`. This leaves room for a throttle.
const MAX_LIST_BYTES: usize = 4000;

#[derive(Debug, PartialEq, Eq)]
pub struct Options<'a> {
    pub passed_on: Vec<&'a str>,
    /// The most tasks that may run at once.
    throttle: Option<NonZeroU32>,
}

impl<'a> Options<'a> {
    /// `default_array` is the value that `sbatch` would take from its environment.
    pub fn new(options: &'a [String], default_array: Option<String>) -> Result<Self> {
        let mut throttle = default_array.as_deref().and_then(throttle_in);
        let (mut words, mut passed_on) = (options.iter().map(String::as_str), Vec::new());
        while let Some(word) = words.next() {
            let (name, value) = word.split_once('=').map_or((word, None), |it| (it.0, Some(it.1)));
            // `sbatch` takes any start of a long option that no other shares.
            let is = |option: &str, shortest| name.len() >= shortest && option.starts_with(name);
            let array = match word.strip_prefix("-a") {
                Some("") => words.next(),
                Some(value) => Some(value),
                None if is("--array", "--ar".len()) => value.or_else(|| words.next()),
                // It would keep back the job's number, which only the sweep reads.
                None if word == "-Q" || is("--quiet", "--qu".len()) => continue,
                None => {
                    passed_on.push(word);
                    continue;
                }
            };
            let array = array.unwrap_or_default();
            throttle = Some(throttle_in(array).ok_or_else(|| {
                Error::new(format!("the sweep numbers its own tasks, so `--array={}` can have no effect", shown(array)))
                    .remedy("set their number with `--tasks`, and how many run at once with `--sbatch=--array=%4`")
            })?);
        }
        Ok(Self { passed_on, throttle })
    }

    /// The option that runs these tasks, which are in order. If their list is too long, it takes in
    /// the finished tasks between them, which find nothing to do.
    pub fn array(&self, tasks: &[usize]) -> String {
        let mut lists = (0..).map(|gap| ranges(tasks, gap));
        let list = lists.find(|list| list.len() <= MAX_LIST_BYTES).expect("one range is short");
        let throttle = self.throttle.map(|most| format!("%{most}")).unwrap_or_default();
        format!("--array={list}{throttle}")
    }
}

fn throttle_in(array: &str) -> Option<NonZeroU32> {
    array.rsplit_once('%')?.1.parse().ok()
}

/// Rising numbers as in `1-3,7`. A range runs on over as many as `gap` that are missing.
pub fn ranges(numbers: &[usize], gap: usize) -> String {
    let range = |run: &[usize]| [run[0], run[run.len() - 1]].iter().dedup().join("-");
    numbers.chunk_by(|a, b| b - a <= gap + 1).map(range).join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What `sbatch` gets for these tasks.
    fn line(options: &str, default_array: Option<&str>, tasks: &[usize]) -> Result<String> {
        let words: Vec<_> = options.split_whitespace().map(String::from).collect();
        let options = Options::new(&words, default_array.map(String::from))?;
        Ok(options.passed_on.iter().chain([&options.array(tasks).as_str()]).join(" "))
    }

    #[test]
    fn a_throttle_is_kept_however_it_is_written() {
        for array in
            ["--array=%4", "--array=1-99%4", "--array 0-7%4", "--arr=%4", "-a %4", "-a1-9%4"]
        {
            let line =
                line(&format!("--qos=low {array} --quiet -Q --account a"), None, &[1, 2, 3, 7]);
            assert_eq!(line.unwrap(), "--qos=low --account a --array=1-3,7%4");
        }
        assert_eq!(line("", Some("1-9%2"), &[5]).unwrap(), "--array=5%2");
        assert!(line("--array=1-9", None, &[5]).unwrap_err().to_string().contains("--tasks"));
    }

    #[test]
    fn a_long_list_of_tasks_fits_slurms_limit() {
        assert_eq!(line("", None, &(1..=5000).collect_vec()).unwrap(), "--array=1-5000");
        let scattered = (1..5000).step_by(2).chain([6000, 6003]).collect_vec();
        assert_eq!(line("", None, &scattered).unwrap(), "--array=1-4999,6000,6003");
    }
}
