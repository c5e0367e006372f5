//! A page as HTML. `maud` escapes all that is not marked otherwise.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{Block, Page};

/// The browser will run no script and fetch nothing, whatever a page holds.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub fn of(page: &Page) -> String {
    let whole = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (page.title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { (page.title) }
                div.conclusion { @for sentence in &page.conclusion { p { (sentence) } } }
                @for part in &page.sections {
                    h2 { (part.heading) }
                    section { @for it in &part.blocks { (block(it)) "\n" } }
                }
            }
        }
    };
    whole.into_string()
}

fn block(it: &Block) -> Markup {
    match it {
        Block::Text(text) => html! { p { (text) } },
        Block::List(items) => html! { ul { @for item in items { li { (item) } } } },
        Block::Listing(text) => html! { pre { (text) } },
        Block::Folded(title, inner) => html! { details { summary { (title) } (block(inner)) } },
        Block::Table(rows) => html! {
            div.table.narrow[rows[0].len() <= 3] { table {
                thead { tr { @for cell in &rows[0] { th { (cell) } } } }
                tbody { @for row in &rows[1..] { tr { @for cell in row { td { (cell) } } } } }
            } }
        },
        Block::Figure(it) => html! {
            figure {
                h3 { (it.title) }
                div role="img" aria-label=(it.title) { (PreEscaped(&it.svg)) }
                figcaption { (it.caption) }
            }
        },
    }
}
