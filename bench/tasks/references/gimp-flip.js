const gimp = agent.app("gimp");
await gimp.menu("Image", "Transform", "Flip Horizontally");
await gimp.menu("File", "Overwrite photo.png");
