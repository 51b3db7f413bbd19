module messages {
    requires io.casement.window;
}
