module recording {
    requires io.casement.journal;
}
