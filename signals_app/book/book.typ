#let book = json(bytes(sys.inputs.book))
#let quiet = luma(90)
#let rule = 0.5pt + luma(190)

#set document(title: book.title, date: datetime.today())
#set page(paper: "a4", margin: (x: 28mm, y: 28mm))
#set text(font: "Libertinus Serif", size: 11.5pt, hyphenate: false)
#set par(leading: 0.68em)
#show heading.where(level: 1): it => {
  pagebreak(weak: true)
  block(above: 0pt, below: 1em, inset: (top: 12mm), text(22pt, weight: "regular", it.body))
}
#show heading.where(level: 2): it => block(
  above: 2em, below: 1.1em, sticky: true,
  text(9.5pt, weight: "regular", tracking: 0.08em, fill: quiet, upper(it.body)),
)

#let account(it) = block(below: 1.7em, breakable: it.text.len() > 900, {
  if it.question != "" {
    block(below: 0.7em, sticky: true, text(10pt, fill: quiet, emph("Asked: " + it.question)))
  }
  if it.text != "" { block(below: 0.8em, it.text) }
  text(9.5pt, fill: quiet, "— " + it.credit)
})

#let entries(title, listed) = if listed.len() > 0 {
  heading(title)
  for it in listed { block(below: 0.9em, [#it.name #h(0.5em) #text(10pt, fill: quiet, it.detail)]) }
}

#align(center + horizon, {
  text(30pt, book.title)
  v(1.5em)
  block(width: 75%, text(fill: quiet, emph(book.preface)))
  v(20%)
})
#set page(numbering: "1")
#outline(title: "Contents", depth: 1)

#for chapter in book.chapters {
  heading(chapter.title)
  if chapter.subtitle != "" { block(below: 1.7em, emph(chapter.subtitle)) }
  for it in chapter.introduction {
    if it.is_heading { heading(level: 2, it.text) } else { block(below: 1.4em, it.text) }
  }
  if chapter.differences.len() > 0 { heading(level: 2, "Where accounts differ") }
  for it in chapter.differences {
    block(below: 0.9em, sticky: true, text(9.5pt, fill: quiet, it.caption))
    block(below: 2em, grid(
      columns: (1fr, 1fr),
      inset: (x, _) => if x == 0 { (right: 1em) } else { (left: 1em) },
      stroke: (x, _) => if x == 1 { (left: rule) },
      account(it.left),
      account(it.right),
    ))
  }
  if chapter.differences.len() > 0 and chapter.accounts.len() > 0 {
    heading(level: 2, "The accounts")
  }
  chapter.accounts.map(account).join()
}

#if book.timeline.len() > 0 {
  heading("Timeline")
  grid(
    columns: (24mm, 1fr), column-gutter: 1em, row-gutter: 1.7em,
    ..book.timeline.map(it => (strong(it.when), account(it.account))).flatten(),
  )
}
#entries("Contributors", book.contributors)
