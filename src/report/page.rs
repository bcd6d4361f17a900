//! The page, and the blocks that it is made of.

use maud::{DOCTYPE, Markup, PreEscaped, Render, html};

pub struct Report {
    title: String,
    lead: String,
    sections: Vec<String>,
    body: String,
}

impl Report {
    /// `lead` says in a sentence or two what was done, and to what.
    pub fn new(title: impl Into<String>, lead: impl Into<String>) -> Self {
        Self { title: title.into(), lead: lead.into(), sections: Vec::new(), body: String::new() }
    }

    /// Adds a table, a chart or a map picture.
    pub fn add(&mut self, block: impl Render) -> &mut Self {
        block.render_to(&mut self.body);
        self
    }

    /// Headline figures, each a label and its value.
    pub fn figures<'a>(
        &mut self,
        figures: impl IntoIterator<Item = (&'a str, String)>,
    ) -> &mut Self {
        self.add(html! {
            dl.figures { @for (label, value) in figures { div { dt { (label) } dd { (value) } } } }
        })
    }

    pub fn section(&mut self, heading: impl Into<String>) -> &mut Self {
        let (heading, number) = (heading.into(), self.sections.len());
        self.add(html! { h2 id={ "s" (number) } { (heading) } }).sections.push(heading);
        self
    }

    pub fn text(&mut self, paragraph: impl AsRef<str>) -> &mut Self {
        self.add(html! { p { (paragraph.as_ref()) } })
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        self.add(html! { ul { @for item in items { li { (item.as_ref()) } } } })
    }

    /// Two blocks side by side, where there is room.
    pub fn pair(&mut self, left: impl Render, right: impl Render) -> &mut Self {
        self.add(html! { .pair { (left) (right) } })
    }

    /// Small charts or maps, up to three to a row.
    pub fn gallery(&mut self, blocks: impl IntoIterator<Item = impl Render>) -> &mut Self {
        self.add(html! { .gallery { @for block in blocks { (block) } } })
    }

    /// Settings, each a name and its value.
    pub fn options(&mut self, options: impl IntoIterator<Item = (String, String)>) -> &mut Self {
        self.add(html! {
            dl.options { @for (name, value) in options { div { dt { (name) } dd { (value) } } } }
        })
    }

    pub fn html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    header {
                        p.maker { "Arpent " (env!("CARGO_PKG_VERSION")) }
                        h1 { (self.title) }
                        p.lead { (self.lead) }
                        nav {
                            @for (number, heading) in self.sections.iter().enumerate() {
                                a href={ "#s" (number) } { (heading) }
                            }
                        }
                    }
                    main { (PreEscaped(&self.body)) }
                }
            }
        };
        page.into_string()
    }
}

/// A small square of a colour, to stand before a name.
pub(super) fn swatch(colour: [u8; 3]) -> Markup {
    html! { i.swatch style={ "background:" (super::palette::hex(colour)) } {} }
}

pub(super) fn legend<'a>(entries: impl IntoIterator<Item = (&'a str, [u8; 3])>) -> Markup {
    html! { .legend { @for (name, colour) in entries { span { (swatch(colour)) (name) } } } }
}
