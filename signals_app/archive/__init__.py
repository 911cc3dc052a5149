"""Operations on the whole archive: asking, theme proposals and link suggestions."""
